"""The fake GitHub's endpoints, after GitHub's API description and recorded replies."""

import base64
import re
from datetime import UTC, datetime
from itertools import islice

GRAPHQL_TEXT_LIMIT = 512_000


class ApiError(Exception):
    def __init__(self, status, message, headers=None):
        self.reply = (status, {"message": message}, headers or {})


def not_found():
    return ApiError(404, "Not Found")


def get_ref(repo, request, branch):
    sha = repo.stale[branch].pop() if repo.stale.get(branch) else repo.head(branch)
    if not sha:
        raise not_found()
    return 200, {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": sha}}


def create_ref(repo, request):
    branch = request.body["ref"].removeprefix("refs/heads/")
    if repo.head(branch):
        raise ApiError(422, "Reference already exists")
    return 201, _move(repo, branch, request.body["sha"])


def update_ref(repo, request, branch):
    sha, old = request.body["sha"], repo.head(branch)
    if not old:
        raise ApiError(422, "Reference does not exist")
    if not request.body.get("force") and old not in repo.ancestry(sha):
        raise ApiError(422, "Update is not a fast forward")
    return 200, _move(repo, branch, sha)


def _move(repo, branch, sha):
    if branch in repo.protected:
        raise ApiError(422, "Changes must be made through a pull request.")
    if (old := repo.head(branch)) != sha:
        repo.stale[branch] = [old] * repo.lag
    repo.move(branch, sha)
    return {"ref": f"refs/heads/{branch}", "object": {"type": "commit", "sha": sha}}


def get_tree(repo, request, sha):
    if not repo.find(f"{sha}^{{tree}}", "tree")[0]:
        raise not_found()
    recursive = "recursive" in request.query
    entries = [
        {"path": path, "mode": mode, "type": kind, "sha": name}
        | ({"size": int(size)} if kind == "blob" else {})
        for mode, kind, name, size, path in repo.entries(sha, *(["-r", "-t"] * recursive))
    ]
    kept = entries[: repo.tree_limit] if recursive else entries
    # Asked by a commit's SHA, GitHub echoes that and not the tree's.
    return 200, {"sha": sha, "tree": kept, "truncated": len(kept) < len(entries)}


def create_tree(repo, request):
    base, entries = request.body.get("base_tree"), request.body["tree"]
    if len(entries) > 200 or request.size > 2_500_000:
        raise ApiError(502, "Server Error")
    if not entries or (base and not repo.find(base, "tree")[0]):
        raise ApiError(422, "Invalid tree info")
    changes = {}
    for entry in entries:
        if ("sha" in entry) == ("content" in entry):
            raise ApiError(422, "Must supply either tree.sha or tree.content")
        sha = entry["sha"] if "sha" in entry else repo.store("blob", entry["content"].encode())
        if sha and not repo.find(sha, entry["type"])[0]:
            raise ApiError(422, "GitRPC::BadObjectState")
        changes[entry["path"]] = sha and (entry["mode"], sha)
    try:
        return 201, {"sha": repo.edit_tree(base, changes)}
    except KeyError:
        raise ApiError(422, "GitRPC::BadObjectState") from None


def get_blob(repo, request, sha):
    sha, data = repo.find(sha, "blob")
    if not sha:
        raise not_found()
    content = base64.encodebytes(data).decode()
    return 200, {"sha": sha, "size": len(data), "encoding": "base64", "content": content}


def create_blob(repo, request):
    content, is_encoded = request.body["content"], request.body.get("encoding") == "base64"
    data = base64.b64decode(content) if is_encoded else content.encode()
    return 201, {"sha": repo.store("blob", data)}


def get_commit(repo, request, sha):
    sha, data = repo.find(sha, "commit")
    if not sha:
        raise not_found()
    header, _, message = data.decode().partition("\n\n")
    commit = {"sha": sha, "message": message.rstrip("\n"), "parents": []}
    for key, _, value in (line.partition(" ") for line in header.split("\n")):
        if key == "tree":
            commit["tree"] = {"sha": value}
        elif key == "parent":
            commit["parents"].append({"sha": value})
        elif key in ("author", "committer"):
            date = datetime.fromtimestamp(int(value.split()[-2]), UTC)
            commit[key] = {"name": value.partition(" <")[0], "date": f"{date:%Y-%m-%dT%H:%M:%SZ}"}
    return 200, commit


def create_commit(repo, request):
    tree, parents = request.body["tree"], request.body.get("parents", [])
    if not repo.find(tree, "tree")[0] or not all(repo.find(p, "commit")[0] for p in parents):
        raise ApiError(422, "Tree or parent SHA does not exist")
    sha = repo.make_commit(tree, parents, request.body["message"])
    return 201, get_commit(repo, request, sha)[1]


def list_commits(repo, request):
    query = request.query
    if not (start := repo.find(query.get("sha", "HEAD"), "commit")[0]):
        raise not_found()
    shas = repo.ancestry(start, *([query["path"]] if "path" in query else []))
    size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
    items = [_listed(repo, request, sha) for sha in shas[(page - 1) * size : page * size]]
    link = {"Link": f'<{request.url_with(page=page + 1)}>; rel="next"'}
    return 200, items, link if page * size < len(shas) else {}


def _listed(repo, request, sha):
    commit = get_commit(repo, request, sha)[1]
    return {"sha": commit.pop("sha"), "parents": commit.pop("parents"), "commit": commit}


def compare(repo, request, base, head):
    if not (repo.find(base, "commit")[0] and repo.find(head, "commit")[0]):
        raise not_found()
    old, new = set(repo.ancestry(base)), set(repo.ancestry(head))
    if old.isdisjoint(new):
        raise ApiError(404, f"No common ancestor between {base} and {head}.")
    status = ["identical", "ahead", "behind", "diverged"][bool(new - old) + 2 * bool(old - new)]
    reply = {"status": status, "ahead_by": len(new - old), "behind_by": len(old - new)}
    if request.query.get("page", "1") == "1":
        newest = [sha for sha in repo.ancestry(head) if sha not in old][:250]
        reply["commits"] = [_listed(repo, request, sha) for sha in reversed(newest)]
        reply["files"] = list(islice(_changed_files(repo, base, head), 300))
    return 200, reply


def _changed_files(repo, base, head):
    """The changes since the merge base. GitHub does not give their modes."""
    listing = repo.git("diff", "--raw", "-z", "--no-abbrev", "-M", f"{base}...{head}")
    fields = iter(listing.split("\0")[:-1])
    for header in fields:
        *_, old, new, letter = header.split()
        status = {"A": "added", "D": "removed", "R": "renamed"}.get(letter[0], "modified")
        file = {"status": status, "sha": old if status == "removed" else new}
        if status == "renamed":
            file["previous_filename"] = next(fields)
        yield file | {"filename": next(fields)}


def put_contents(repo, request, path):
    branch = request.body.get("branch", repo.default_branch)
    if repo.rulesets:
        raise ApiError(409, "Repository rule violations found")
    if repo.find(f"refs/heads/{branch}:{path}", "blob")[0]:
        raise ApiError(422, 'Invalid request.\n\n"sha" wasn\'t supplied.')
    files = {path: base64.b64decode(request.body["content"])}
    sha = repo.push(files, request.body["message"], branch)
    return 201, {"content": {"path": path}, "commit": get_commit(repo, request, sha)[1]}


def graphql_blobs(repo, query, variables):
    """Answer each `alias: object(oid: ...)` field of a query."""
    found = {}
    for alias, oid in re.findall(r'(\w+):\s*object\(oid:\s*("\w+"|\$\w+)\)', query):
        sha, data = repo.find(variables[oid[1:]] if oid[0] == "$" else oid.strip('"'), "blob")
        found[alias] = sha and _graphql_blob(sha, data, query)
    return found


def _graphql_blob(sha, data, query):
    is_binary = b"\0" in data[:8000]
    fields = {
        "oid": sha,
        "byteSize": len(data),
        "isBinary": is_binary,
        "isTruncated": len(data) > GRAPHQL_TEXT_LIMIT,
        "text": None if is_binary else data[:GRAPHQL_TEXT_LIMIT].decode(errors="replace"),
    }
    return {key: value for key, value in fields.items() if key in query}


ROUTES = [
    ("GET", "/git/ref/heads/(.+)", get_ref),
    ("POST", "/git/refs", create_ref),
    ("PATCH", "/git/refs/heads/(.+)", update_ref),
    ("GET", r"/git/trees/(\w+)", get_tree),
    ("POST", "/git/trees", create_tree),
    ("GET", r"/git/blobs/(\w{40})", get_blob),
    ("POST", "/git/blobs", create_blob),
    ("GET", r"/git/commits/(\w{40})", get_commit),
    ("POST", "/git/commits", create_commit),
    ("GET", "/commits", list_commits),
    ("GET", r"/compare/(\w+)\.\.\.(\w+)", compare),
    ("PUT", "/contents/(.+)", put_contents),
]
