"""The real server process, sent what hosts send and the official clients do not."""

import json

import pytest
from mcp.types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS

from tests.support.cli import Cli

CLIENT = {"name": "test", "version": "1"}
CATALOG = {"name": "catalog", "arguments": {"task": "deploy"}}


def request(key, method, **params):
    return json.dumps({"jsonrpc": "2.0", "id": key, "method": method, "params": params})


def initialize(key, version="2025-11-25", **capabilities):
    return request(
        key, "initialize", protocolVersion=version, clientInfo=CLIENT, capabilities=capabilities
    )


def discover(key, version="2026-07-28"):
    meta = {"protocolVersion": version, "clientInfo": CLIENT, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in meta.items()}
    return request(key, "server/discover", _meta=meta)


def exchange(cli, *lines):
    output = cli("mcp", stdin="".join(f"{line}\n" for line in lines)).stdout
    return [json.loads(line) for line in output.splitlines()]


def by_id(replies):
    return {reply["id"]: reply for reply in replies if "method" not in reply}


def test_a_host_that_gave_up_on_discover_can_initialize(brain, cli):
    lines = [discover("a"), initialize("b"), request("c", "tools/call", **CATALOG)]

    replies = by_id(exchange(cli, *lines))

    assert replies["a"]["result"]["supportedVersions"] == ["2026-07-28"]
    assert replies["b"]["result"]["protocolVersion"] == "2025-11-25"
    assert replies["c"]["result"]["structuredContent"]["items"] == []


def test_every_version_of_the_official_sdk_is_spoken(cli):
    handshakes = [initialize(version, version) for version in HANDSHAKE_PROTOCOL_VERSIONS]
    discoveries = [discover(version, version) for version in MODERN_PROTOCOL_VERSIONS]

    replies = by_id(exchange(cli, *handshakes, *discoveries))

    for version in HANDSHAKE_PROTOCOL_VERSIONS:
        assert replies[version]["result"]["protocolVersion"] == version
    for version in MODERN_PROTOCOL_VERSIONS:
        assert version in replies[version]["result"]["supportedVersions"]


def test_a_future_version_is_offered_one_that_we_speak(cli):
    replies = by_id(exchange(cli, discover("a", "2099-01-01"), initialize("b", "2099-01-01")))

    assert replies["a"]["error"]["code"] == -32022
    assert replies["a"]["error"]["data"]["supported"] == ["2026-07-28"]
    assert replies["b"]["result"]["protocolVersion"] == "2025-11-25"


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("{cut off", [-32700]),
        ("[1]", [-32600]),
        ('{"id": {}, "method": "ping"}', [-32600]),
        ('{"id": 1}', [-32600]),
        ('{"id": 1, "method": "novel"}', [-32601]),
        ('{"id": 1, "method": "ping", "params": [1]}', [-32602]),
        ('{"method": "notifications/novel"}', []),
        ('{"id": 7, "result": {}}', []),
        ("", []),
    ],
)
def test_a_bad_line_gets_its_error_and_the_server_goes_on(cli, line, codes):
    replies = exchange(cli, line, request("last", "ping"))

    assert [reply["error"]["code"] for reply in replies if "error" in reply] == codes
    assert by_id(replies)["last"]["result"] == {}


def test_a_client_that_never_lists_its_roots_is_still_answered(brain, cli):
    replies = exchange(cli, initialize("a", roots={}), request("b", "tools/call", **CATALOG))

    assert [reply.get("method") for reply in replies] == [None, "roots/list", None]
    assert replies[-1]["result"]["isError"] is False


def test_starting_imports_no_heavy_library():
    done = Cli(PYTHONPROFILEIMPORTTIME=1)("mcp", stdin=initialize(1) + "\n")

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "cyberbrain.mcp.server" in imported
    assert not imported & {"mcp", "pydantic", "asyncio", "git", "github", "yaml", "requests"}
