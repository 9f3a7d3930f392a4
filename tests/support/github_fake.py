"""A fake GitHub on loopback, over real bare repositories, with switches for faults.

    with FakeGitHub(tmp_path / "github") as github:
        github.use(monkeypatch)             # or pass `github.environment` to a process
        repo = github.create("me/brain")    # empty and private; see `FakeRepository`
        repo.push({"README.md": "Hello"})   # a commit by someone else
        repo.visibility = "public"          # also: archived, writable, protected, lag, rename()
        github.fail("PATCH", "/git/refs", 502, landed=True)
        github.before("POST", "/git/commits", lambda: repo.push({"a.md": "A race"}))
        with github.counting() as requests:
            ...                             # then `requests` holds each `Request`

It serves REST, batched blob reads by GraphQL (unless `github.graphql` is false), and Git's smart
HTTP at each repository's `clone_url`, where `github.token` is the Basic password. The token
belongs to the user `me`; any other owner is an organisation.
"""

import base64
import gzip
import hashlib
import json
import re
import secrets
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from tests.support.github_fake_api import ROUTES, ApiError, graphql_blobs, not_found
from tests.support.github_fake_repo import FakeRepository, git_environment

DROP = 0  # As a status: close the connection without a reply.


@dataclass(repr=False)
class Request:
    method: str
    url: str
    headers: object
    raw: bytes
    status: int | None = None
    reply: bytes = b""

    def __post_init__(self):
        self.path = unquote(urlsplit(self.url).path)
        self.query = dict(parse_qsl(urlsplit(self.url).query))
        self.size = len(self.raw)
        is_json = self.raw and "json" in self.headers.get("Content-Type", "")
        self.body = json.loads(self.raw) if is_json else None

    def __repr__(self):
        return f"{self.method} {self.path} {self.status}"

    def url_with(self, **changes):
        return f"{self.url.partition('?')[0]}?{urlencode(self.query | changes)}"


@dataclass
class _Fault:
    method: str
    pattern: str
    times: float
    action: object = None
    reply: tuple | None = None
    landed: bool = False


class FakeGitHub:
    """With `enterprise`, the API is under `/api/v3`, as on GitHub Enterprise Server."""

    def __init__(self, folder, *, enterprise=False):
        self.folder = folder
        self.token = secrets.token_hex(20)
        self.graphql = True
        self.remaining = 5000  # Of the primary rate limit.
        self.repositories, self.requests, self.faults = [], [], []
        self._lock = threading.RLock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.github = self
        self._prefix = "/api/v3" if enterprise else ""
        self.origin = f"http://127.0.0.1:{self._server.server_port}"
        self.url = self.origin + self._prefix

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        while self.repositories:
            self.repositories.pop().close()

    def secure(self, context):
        """Serve HTTPS with this `ssl.SSLContext`; call it before entering."""
        self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.origin, self.url = (u.replace("http:", "https:") for u in (self.origin, self.url))

    @property
    def environment(self):
        return {"CYBERBRAIN_GITHUB_API": self.url, "CYBERBRAIN_GITHUB_TOKEN": self.token}

    def use(self, monkeypatch):
        for name, value in self.environment.items():
            monkeypatch.setenv(name, value)

    def create(self, name, *, default_branch="main"):
        number = secrets.randbelow(10**9)
        repo = FakeRepository(self.folder / f"{number}.git", number, name, default_branch)
        self.repositories.append(repo)
        return repo

    def delete(self, repo):
        self.repositories.remove(repo)
        repo.close()

    def find(self, name):
        """The repository that has, or else once had, this name."""
        current = [r for r in self.repositories if r.name.lower() == name.lower()]
        return next(iter(current + [r for r in self.repositories if name in r.old_names]), None)

    def fail(self, method, pattern, status, body="Fault", headers=None, *, times=1, landed=False):
        """Answer matching requests with this instead. With `landed`, carry them out first."""
        reply = (status, {"message": body} if isinstance(body, str) else body, headers or {})
        self.faults.append(_Fault(method, pattern, times, reply=reply, landed=landed))

    def before(self, method, pattern, action, *, times=1):
        """Call `action` just before matching requests. Method and path are regular expressions."""
        self.faults.append(_Fault(method, pattern, times, action=action))

    @contextmanager
    def counting(self):
        start, made = len(self.requests), []
        yield made
        made += self.requests[start:]

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            for fault in list(self.faults):
                matches = re.match(fault.method, request.method)
                if fault.times and matches and re.search(fault.pattern, request.path):
                    fault.times -= 1
                    if fault.action:
                        fault.action()
                        continue
                    if fault.landed:
                        self._serve(request)
                    return fault.reply
            return self._serve(request)

    def _serve(self, request):
        try:
            if match := re.fullmatch(r"/([^/]+/[^/]+)\.git(/.+)", request.path):
                return self._serve_git(request, *match.groups())
            self._admit(request)
            status, body, headers = (*self._route(request), {})[:3]
        except ApiError as error:
            status, body, headers = error.reply
        if request.method == "GET" and status == 200:
            headers["ETag"] = f'W/"{hashlib.sha256(repr((self.token, body)).encode()).hexdigest()}"'
            if request.headers.get("If-None-Match") == headers["ETag"]:
                status, body = 304, b""
        self.remaining = max(0, self.remaining - (status != 304))
        limits = {"remaining": self.remaining, "reset": int(time.time()) + 1800, "resource": "core"}
        return status, body, headers | {f"X-RateLimit-{k}": str(v) for k, v in limits.items()}

    def _admit(self, request):
        if not request.headers.get("User-Agent"):
            raise ApiError(403, "Request forbidden by administrative rules.")
        if request.headers.get("Authorization", "").partition(" ")[2] != self.token:
            raise ApiError(401, "Bad credentials")
        if not self.remaining:
            raise ApiError(403, "API rate limit exceeded for user ID 1.")

    def _route(self, request):
        if self.graphql and request.path == self._prefix.removesuffix("/v3") + "/graphql":
            return 200, self._query(request.body["query"], request.body.get("variables", {}))
        if not request.path.startswith(self._prefix):
            raise not_found()
        path = request.path.removeprefix(self._prefix)
        if path == "/user":
            return 200, {"login": "me"}
        if match := re.fullmatch(r"/(?:user|orgs/(?!me/)([^/]+))/repos", path):
            return 201, self._describe(self._create_for(match[1] or "me", request.body))
        repo, rest = self._locate(request, path)
        if not rest:
            return 200, self._describe(repo)
        for method, pattern, endpoint in ROUTES:
            if method == request.method and (match := re.fullmatch(pattern, rest)):
                if method != "GET":
                    _check_writable(repo)
                    if repo.setting_up:
                        raise ApiError(repo.setting_up.pop(0), "Not ready")
                if method != "PUT" and repo.is_empty:
                    raise ApiError(409, "Git Repository is empty.")
                return endpoint(repo, request, *match.groups())
        raise not_found()

    def _locate(self, request, path):
        match = re.fullmatch(r"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(.*)", path)
        if not match:
            raise not_found()
        name, number, rest = match.groups()
        by_number = next((r for r in self.repositories if str(r.id) == number), None)
        if not (repo := self.find(name) if name else by_number):
            raise not_found()
        if name and name.lower() != repo.name.lower():
            location = request.url.replace(f"/repos/{name}", f"/repositories/{repo.id}", 1)
            status = 301 if request.method == "GET" else 307
            raise ApiError(status, "Moved Permanently", {"Location": location})
        return repo, rest

    def _create_for(self, owner, body):
        if self.find(name := f"{owner}/{body['name']}"):
            raise ApiError(422, "Repository creation failed.")
        repo = self.create(name)
        repo.visibility = "private" if body.get("private") else "public"
        if body.get("auto_init"):
            repo.push({"README.md": f"# {body['name']}"}, "Initial commit")
        return repo

    def _describe(self, repo):
        return {
            "id": repo.id,
            "full_name": repo.name,
            "private": repo.visibility != "public",
            "visibility": repo.visibility,
            "archived": repo.archived,
            "default_branch": repo.default_branch,
            "clone_url": f"{self.origin}/{repo.name}.git",
        }

    def _query(self, query, variables):
        names = re.search(r"repository\(owner:\s*\$(\w+),\s*name:\s*\$(\w+)\)", query)
        if repo := self.find("/".join(variables[name] for name in names.groups())):
            return {"data": {"repository": graphql_blobs(repo, query, variables)}}
        return {"data": {"repository": None}, "errors": [{"type": "NOT_FOUND", "message": "No"}]}

    def _serve_git(self, request, name, rest):
        scheme, _, credential = request.headers.get("Authorization", "").partition(" ")
        password = base64.b64decode(credential).partition(b":")[2] if scheme == "Basic" else b""
        if password != self.token.encode():
            raise ApiError(401, "Bad credentials", {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if not (repo := self.find(name)):
            raise not_found()
        if "git-receive-pack" in request.url:
            _check_writable(repo)
        variables = git_environment(
            GIT_PROJECT_ROOT=str(self.folder),
            GIT_HTTP_EXPORT_ALL="1",
            GIT_PROTOCOL=request.headers.get("Git-Protocol", ""),
            PATH_INFO=f"/{repo.path.name}{rest}",
            QUERY_STRING=urlsplit(request.url).query,
            REQUEST_METHOD=request.method,
            CONTENT_TYPE=request.headers.get("Content-Type", ""),
            CONTENT_LENGTH=str(request.size),
            HTTP_CONTENT_ENCODING=request.headers.get("Content-Encoding", ""),
        )
        done = subprocess.run(
            ["git", "http-backend"], input=request.raw, env=variables, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return int(headers.pop("Status", "200")[:3]), body, headers


def _check_writable(repo):
    if repo.archived:
        raise ApiError(403, "Repository was archived so is read-only.")
    if not repo.writable:
        needed = {"X-Accepted-GitHub-Permissions": "contents=write"}
        raise ApiError(403, "Resource not accessible by personal access token", needed)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # A client that gave up.
            super().handle()

    def respond(self):
        github = self.server.github
        request = Request(self.command, github.origin + self.path, self.headers, self._body())
        request.status, body, headers = github.answer(request)
        if request.status == DROP:
            self.close_connection = True
            return
        request.reply = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(request.status)
        usual = {"Content-Type": "application/json; charset=utf-8"}
        sent = request.reply
        if len(sent) > 1000 and "gzip" in self.headers.get("Accept-Encoding", ""):
            usual["Content-Encoding"] = "gzip"
            sent = gzip.compress(sent, 1)
        for name, value in (usual | headers | {"Content-Length": len(sent)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(sent)

    do_GET = do_POST = do_PATCH = do_PUT = respond  # noqa: N815

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_):
        pass
