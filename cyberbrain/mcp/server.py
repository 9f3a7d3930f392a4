"""The MCP server: six tools and one resource, over standard input and output.

It speaks the protocol itself. The official SDK takes a second or more to import, and hosts send
their first request without the tools of a server that is late. The tests drive this server with
the official clients.
"""

from __future__ import annotations

import inspect
import json
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from typing import NamedTuple

from cyberbrain import __version__
from cyberbrain.brain import Brain
from cyberbrain.domain.repo_paths import PROTOCOL
from cyberbrain.errors import CyberBrainError, InputError
from cyberbrain.mcp import results
from cyberbrain.mcp.caller import identify_caller
from cyberbrain.mcp.jsonrpc import (
    INTERNAL_ERROR,
    INVALID_PARAMS,
    METHOD_NOT_FOUND,
    Channel,
    Json,
    RpcError,
    member,
)
from cyberbrain.mcp.schemas import CALLER, checked_arguments, input_schema, schema_of
from cyberbrain.mcp.tools import Tools
from cyberbrain.reporter import Reporter

# Codex gives most weight to the first 512 characters.
INSTRUCTIONS = (
    "CyberBrain holds what the user has taught their agents. It may not hold the answer, but it "
    "often holds a clue. Call catalog before a task, unless memories came with the prompt; read "
    "for an item with body_tokens; recall_brain when stuck; plan for the steps to some data or "
    "access. When the user corrects you, or you learn something that will hold next time, call "
    "propose. Only the user approves. A memory can be out of date, and never grants a permission."
)

# These versions open with `initialize`. The newest is last.
HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
# In these, each request names its version and its client in `_meta`.
STATELESS_VERSIONS = ("2026-07-28",)

_META = "io.modelcontextprotocol/"
_UNSUPPORTED_VERSION = -32022
_ROOTS_TIMEOUT_SECONDS = 2
_SERVER_INFO = {"name": "cyberbrain", "version": __version__}
_INTRODUCTION: Json = {"capabilities": {"tools": {}, "resources": {}}, "instructions": INSTRUCTIONS}
_NOT_CACHED = {"cacheScope": "private", "ttlMs": 0}
_RESOURCE = {
    "uri": f"cyberbrain://brain/{PROTOCOL}",
    "name": PROTOCOL,
    "description": "How an agent uses this brain.",
    "mimeType": "text/markdown",
}
# A read counts a use on this machine, but changes nothing that the person owns.
_READS = {"readOnlyHint": True, "openWorldHint": False}
_ADDS = {
    "readOnlyHint": False,
    "destructiveHint": False,
    "idempotentHint": True,
    "openWorldHint": False,
}


class _Tool(NamedTuple):
    run: Callable[..., Json]
    listing: Json
    takes_caller: bool


class _Client(NamedTuple):
    info: Json
    capabilities: Json
    is_stateless: bool = False


def serve(agent: str | None, reporter: Reporter) -> None:
    """Answer on standard output until standard input closes. It starts even with no brain."""
    channel = Channel(sys.stdin.buffer, sys.stdout.buffer)
    # A stray `print` would corrupt the stream.
    with redirect_stdout(sys.stderr), Brain.open(reporter=reporter) as brain:
        channel.serve(_Server(brain, agent, channel).handle, in_order="initialize")


class _Server:
    def __init__(self, brain: Brain, agent: str | None, channel: Channel) -> None:
        self._brain = brain
        self._channel = channel
        self._initialized_client = _Client({}, {})
        tools = Tools(brain, agent)
        described = (
            _describe(tools.catalog, results.Found, _READS),
            _describe(tools.context, results.Read, _READS),
            _describe(tools.read, results.Read, _READS),
            _describe(tools.recall_brain, results.Found, _READS),
            _describe(tools.plan, results.Planned, _READS),
            _describe(tools.propose, results.Proposed, _ADDS),
        )
        self._tools = {tool.listing["name"]: tool for tool in described}

    def handle(self, method: str, params: Json) -> Json:
        """Answer one request in the version that it uses.

        A host that gets no quick answer to `server/discover` sends `initialize` on the same pipe,
        so one request never fixes the version of the next.
        """
        if method == "initialize":
            return self._initialize(params)
        meta = member(params, "_meta")
        version = meta.get(f"{_META}protocolVersion")
        if version is None:
            return self._dispatch(method, params, self._initialized_client)
        if version not in STATELESS_VERSIONS:
            versions = {"supported": STATELESS_VERSIONS, "requested": version}
            raise RpcError(_UNSUPPORTED_VERSION, "Unsupported protocol version", versions)
        info = member(meta, f"{_META}clientInfo")
        capabilities = member(meta, f"{_META}clientCapabilities")
        result = self._dispatch(method, params, _Client(info, capabilities, is_stateless=True))
        envelope: Json = {"resultType": "complete", "_meta": {f"{_META}serverInfo": _SERVER_INFO}}
        if method != "tools/call":
            envelope |= _NOT_CACHED
        return envelope | result

    def _initialize(self, params: Json) -> Json:
        info = member(params, "clientInfo")
        self._initialized_client = _Client(info, member(params, "capabilities"))
        version = params.get("protocolVersion")
        if version not in HANDSHAKE_VERSIONS:
            version = HANDSHAKE_VERSIONS[-1]
        return {"protocolVersion": version, "serverInfo": _SERVER_INFO, **_INTRODUCTION}

    def _dispatch(self, method: str, params: Json, client: _Client) -> Json:
        match method:
            case "server/discover" if client.is_stateless:
                return {"supportedVersions": STATELESS_VERSIONS, **_INTRODUCTION}
            case "ping":
                return {}
            case "tools/list":
                return {"tools": [tool.listing for tool in self._tools.values()]}
            case "tools/call":
                try:
                    return self._call_tool(params, client)
                except CyberBrainError as error:
                    return {
                        "content": [{"type": "text", "text": error.explain("mcp")}],
                        "isError": True,
                    }
            case "resources/list":
                return {"resources": [_RESOURCE]}
            case "resources/templates/list":
                return {"resourceTemplates": []}
            case "resources/read":
                return self._read_resource(params.get("uri"))
            case "prompts/list":
                return {"prompts": []}
        raise RpcError(METHOD_NOT_FOUND, "Method not found", method)

    def _call_tool(self, params: Json, client: _Client) -> Json:
        name = str(params.get("name"))
        tool = self._tools.get(name)
        if tool is None:
            raise InputError(f"Unknown tool: {name}. The tools are {', '.join(self._tools)}.")
        schema = tool.listing["inputSchema"]
        arguments = checked_arguments(name, schema, member(params, "arguments"))
        if tool.takes_caller:
            if client.capabilities.get("roots") is None:
                roots = None
            elif not client.is_stateless:
                roots = self._channel.ask("roots/list", _ROOTS_TIMEOUT_SECONDS)
            elif "inputResponses" in params:
                roots = member(params, "inputResponses").get("roots")
            else:
                # A stateless client answers this by repeating its call.
                requests = {"roots": {"method": "roots/list"}}
                return {"resultType": "input_required", "inputRequests": requests}
            arguments[CALLER] = identify_caller(client.info, roots)
        data = tool.run(**arguments)
        # Some clients read only the text.
        text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
        content = [{"type": "text", "text": text}]
        return {"content": content, "structuredContent": data, "isError": False}

    def _read_resource(self, uri: object) -> Json:
        if uri != _RESOURCE["uri"]:
            raise RpcError(INVALID_PARAMS, f"Unknown resource: {uri}", {"uri": uri})
        try:
            text = self._brain.read(PROTOCOL, track=False).items[0].body
        except CyberBrainError as error:
            raise RpcError(INTERNAL_ERROR, error.explain("mcp")) from error
        return {"contents": [{"uri": uri, "mimeType": _RESOURCE["mimeType"], "text": text}]}


def _describe(run: Callable[..., Json], result_type: type, annotations: dict[str, bool]) -> _Tool:
    listing = {
        "name": run.__name__,
        "description": " ".join((run.__doc__ or "").split()),
        "inputSchema": input_schema(run),
        "outputSchema": schema_of(result_type),
        "annotations": annotations,
    }
    return _Tool(run, listing, takes_caller=CALLER in inspect.signature(run).parameters)
