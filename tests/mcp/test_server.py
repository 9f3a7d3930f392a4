"""The real server process, driven by the official clients."""

import asyncio
import json
import os
import secrets
import shutil
import subprocess
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters
from mcp.types import Implementation, ListRootsResult, Root

from cyberbrain import Brain
from cyberbrain.agents.hook.conversations import last_served
from cyberbrain.domain.memory import KINDS
from tests.support.by_hand import push_by_hand
from tests.support.cli import COMMAND, Cli
from tests.support.tools import git, require

SDK = Path(__file__).parents[2] / ".tools" / "mcp-client"
ROLES = "Granting roles on staging needs the qa-admin account."
TASK = "grant a role on staging"

pytestmark = pytest.mark.anyio
either_era = pytest.mark.parametrize("mode", ["auto", "legacy"])


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def portal(tmp_path):
    git(tmp_path, "init", "my 项目")
    git(tmp_path / "my 项目", "remote", "add", "origin", "git@127.0.0.1:acme/portal.git")
    return tmp_path / "my 项目"


@asynccontextmanager
async def connected(*arguments, env=None, **options):
    spec = StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp", *arguments], env=env or Cli().env
    )
    async with Client(spec, **options) as client:
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    assert json.loads(result.content[0].text) == result.structured_content
    return result.structured_content


async def failure(client, tool, **arguments):
    result = await client.call_tool(tool, arguments)
    assert result.is_error
    return result.content[0].text


def ids(found):
    return [item["id"] for item in found["items"]]


@either_era
async def test_the_tools_are_few_small_and_truly_annotated(brain, mode):
    async with connected(mode=mode) as client:
        listing = await client.list_tools()
        (resource,) = (await client.list_resources()).resources
        protocol = await client.read_resource(resource.uri)
        assert "often holds a clue" in client.instructions[:512]

    tools = {tool.name: tool for tool in listing.tools}
    assert set(tools) == {"catalog", "context", "read", "recall_brain", "plan", "propose"}
    assert [name for name in tools if not tools[name].annotations.read_only_hint] == ["propose"]
    assert tools["propose"].annotations.destructive_hint is False
    assert all(tool.output_schema["properties"] for tool in listing.tools)
    assert len(json.dumps(listing.model_dump(by_alias=True, exclude_none=True))) < 6000
    assert protocol.contents[0].text.startswith("# This is a CyberBrain")
    assert tools["propose"].input_schema["properties"]["kind"]["enum"] == list(KINDS)


async def test_what_one_agent_proposes_reaches_another_once_approved(brain, cli):
    brain.teach("Staging is reset on Mondays.", tags=["environments"])
    hook_input = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": TASK})
    async with connected("--agent", "claude-code") as client:
        fields = {"triggers": [TASK], "provides": ["staging role"], "body": "Ask in #qa."}
        proposed = await call(client, "propose", summary=ROLES, kind="pitfall", **fields)
        assert (proposed["status"], proposed["tags_in_use"]) == ("pending", ["environments"])
        assert proposed["id"] not in ids(await call(client, "catalog", task=TASK))
        assert ROLES not in cli("hook", "codex", stdin=hook_input).stdout

        cli("approve", proposed["candidate"], "--yes")

        found = await call(client, "catalog", task=TASK)
        (memory,) = (await call(client, "read", ids=ids(found)[:1], at=found["commit"]))["items"]
        assert (memory["summary"], memory["source"]) == (ROLES, "learned")
        assert "Ask in #qa." in (await call(client, "context", task=TASK))["items"][0]["body"]
        assert memory["id"] in ids(await call(client, "recall_brain", query="qa-admin"))
        plan = await call(client, "plan", goals=["staging role"])
        assert [step["id"] for step in plan["steps"]] == [memory["id"]]
        change = {"update": memory["id"], "base": memory["version"], "cost": 3, "reason": None}
        assert (await call(client, "propose", **change))["status"] == "pending"
    assert ROLES in cli("hook", "codex", stdin=hook_input).stdout


@either_era
async def test_scope_comes_from_the_clients_name_and_roots_unless_given(brain, portal, mode):
    brain.teach(ROLES, id="roles", triggers=[TASK], agents=["codex"], projects=["acme/portal"])

    async def roots(_):
        return ListRootsResult(roots=[Root(uri=portal.as_uri())])

    codex = Implementation(name="codex-mcp-client", version="1")
    async with connected(list_roots_callback=roots, client_info=codex, mode=mode) as client:
        assert ids(await call(client, "catalog", task=TASK)) == ["roles"]
        assert ids(await call(client, "catalog", task=TASK, project="acme/shop")) == []
        assert ids(await call(client, "catalog", task=TASK, agent="cursor")) == []
    assert last_served(brain.home, "codex") == ("roles",)


async def test_errors_are_explained_and_later_changes_need_no_restart():
    async with connected(env=Cli(CYBERBRAIN_LOCATION="${CYBERBRAIN_LOCATION}").env) as client:
        assert "cyberbrain init" in await failure(client, "catalog", task=TASK)
        with Brain.init() as brain:
            files = {"memories/roles.md": ROLES, "memories/bad.md": b"\0\1\2\0"}
            push_by_hand(brain.location, files)

        assert ids(await call(client, "recall_brain", query=TASK)) == ["roles"]
        assert "nothing" in await failure(client, "read", ids=["nothing"])
        token = "ghp_" + secrets.token_hex(18)
        refusal = await failure(client, "propose", summary=f"Push with {token}")
        assert "secret" in refusal.lower()
        assert token not in refusal


async def test_parallel_calls_all_land(brain):
    brain.teach(ROLES, id="roles", triggers=[TASK])
    async with connected() as client:
        writes = [
            call(client, "propose", summary=f"Service {n} uses port 80{n}.") for n in range(6)
        ]
        reads = [call(client, "context", task=TASK) for _ in range(12)]
        results = await asyncio.gather(*writes, *reads)

    assert brain.waiting() == 6
    assert [ids(found) for found in results[6:]] == [["roles"]] * 12


def test_the_typescript_client_drives_the_loop(brain, portal):
    node = require(shutil.which("node"), "Node.js")
    require((SDK / "node_modules").is_dir(), "The TypeScript MCP SDK")

    done = subprocess.run(
        [node, Path(__file__).with_name("client.mjs"), SDK, portal, *COMMAND],
        capture_output=True,
        encoding="utf-8",
        timeout=120,
        check=False,
    )

    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    expected = [seen["proposed"]["id"]]
    assert seen["proposed"]["scope"] == "project acme/portal"
    assert [ids(seen[tool]) for tool in ("catalog", "context", "recall", "read")] == [expected] * 4
    assert [step["id"] for step in seen["plan"]["steps"]] == expected
    assert ids(seen["rootless"]) == []


async def test_a_misnamed_argument_is_refused_rather_than_dropped(brain):
    async with connected() as client:
        refusal = await failure(client, "propose", summary=ROLES, projects=["acme/shop"])
    assert refusal.endswith("but not projects.")
    assert brain.waiting() == 0


async def test_an_imported_rule_comes_with_its_heading(brain, tmp_path):
    (tmp_path / "AGENTS.md").write_text("## Frontend\n\n- Requests time out after 60 seconds.\n")
    brain.import_(tmp_path / "AGENTS.md", approve=True)
    async with connected() as client:
        found = await call(client, "recall_brain", query="requests time out")
    assert [item["heading"] for item in found["items"]] == ["Frontend"]


async def test_the_argument_that_gemini_adds_is_ignored(brain):
    async with connected() as client:
        proposed = await call(client, "propose", summary=ROLES, wait_for_previous=True)
    assert proposed["status"] == "pending"


@pytest.mark.parametrize(
    "blanks",
    [
        {"string": "", "array": [], "integer": 0, "number": 0, "boolean": False},
        {"string": " ", "array": [""], "integer": None, "number": "0", "boolean": "false"},
    ],
)
async def test_blank_optional_arguments_count_as_absent(brain, blanks):
    fields = {"body": "Ask in #qa.", "tags": ["qa"], "provides": ["role"], "cost": 3}
    brain.teach(ROLES, id="roles", triggers=[TASK], **fields)
    async with connected() as client:
        schemas = {tool.name: tool.input_schema for tool in (await client.list_tools()).tools}

        async def call_filled(tool, **arguments):
            properties = schemas[tool]["properties"]
            filled = {name: blanks[schema["type"]] for name, schema in properties.items()}
            return await call(client, tool, **(filled | arguments))

        assert ids(await call_filled("catalog", task=TASK)) == ["roles"]
        assert ids(await call_filled("context", task=TASK)) == ["roles"]
        assert ids(await call_filled("recall_brain", query=TASK)) == ["roles"]
        assert ids(await call_filled("read", ids=["roles"])) == ["roles"]
        assert (await call_filled("plan", goals=["role"]))["cost"] == 3
        await call_filled("propose", summary="Staging is reset on Mondays.")
        await call_filled("propose", update="roles", summary="Roles need the qa-lead account.")

    brain.approve(all=True)
    (memory,) = brain.read("roles").items
    assert "qa-lead" in memory.summary
    assert {key: getattr(memory, key) for key in fields} == fields


async def test_a_quoted_number_or_list_is_read_and_a_wrong_type_is_named(brain):
    brain.teach(ROLES, id="roles", paths=["qa/*"])
    async with connected() as client:
        assert ids(await call(client, "catalog", task="", paths='["qa/a"]', limit="2")) == ["roles"]
        assert "`task` to be a string" in await failure(client, "catalog")
        assert "`limit` to be a whole" in await failure(client, "catalog", task=TASK, limit=1.5)
        assert "`ids` to be a list" in await failure(client, "read", ids=[1])
        assert "one of preference" in await failure(client, "propose", summary=ROLES, kind="tip")
        assert "catalog, context" in await failure(client, "approve")


async def test_a_root_with_an_encoded_drive_gives_the_project(brain, portal):
    brain.teach(ROLES, id="roles", triggers=[TASK], projects=["acme/portal"])
    if os.name == "nt":
        uri = "file:" + portal.as_uri().removeprefix("file:").replace(":", "%3A")
    else:  # Here `c:/app` is a path inside the working folder.
        Path("c:").mkdir()
        portal.rename("c:/my app")
        uri = "file:///c%3A/my%20app"

    async def roots(_):
        return ListRootsResult(roots=[Root(uri=uri)])

    async with connected(list_roots_callback=roots) as client:
        assert ids(await call(client, "catalog", task=TASK)) == ["roles"]


async def test_errors_and_notes_advise_tools_and_never_flags(brain):
    brain.teach("Use uv.", id="uv")
    brain.reject(brain.propose("Use pip.").candidate)
    async with connected() as client:
        told = [
            await failure(client, "read", ids=["nothing"]),
            await failure(client, "read", ids=["uv"], at="not-a-commit"),
            await failure(client, "propose", summary="Use ruff.", base="abcd"),
            await failure(client, "propose", summary="Use ruff.", retire="uv"),
            await failure(client, "propose", summary="Use ruff.", update="team:uv"),
            (await call(client, "propose", summary="Use pip."))["note"],
            (await call(client, "propose", summary="Use uv.", tags=["python"]))["note"],
        ]

    assert [text for text in told if "--" in text or "`cyberbrain " in text] == []
    assert "`recall_brain`" in told[0]
    assert "`update` set to uv" in told[-1]
