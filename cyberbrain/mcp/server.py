"""Puts the tools and the protocol file on the official SDK's server."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ResourceError, ToolError
from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations

from cyberbrain import __version__
from cyberbrain.brain import Brain
from cyberbrain.domain.repo_paths import PROTOCOL
from cyberbrain.errors import CyberBrainError
from cyberbrain.mcp.results import compact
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

# Counting a use on this machine changes nothing that the person owns.
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(
    read_only_hint=False, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)


def serve(agent: str | None, reporter: Reporter) -> None:
    """Answer on standard output until standard input closes. It starts even with no brain."""
    with Brain.open(reporter=reporter) as brain:
        server = _Server(
            "cyberbrain", instructions=INSTRUCTIONS, version=__version__, log_level="WARNING"
        )
        tools = Tools(brain, agent)
        for read in (tools.catalog, tools.context, tools.read, tools.recall_brain, tools.plan):
            server.add_tool(_explaining(read, ToolError), annotations=_READS)
        server.add_tool(_explaining(tools.propose, ToolError), annotations=_ADDS)

        def protocol() -> str:
            """How an agent uses this brain."""
            return brain.read(PROTOCOL, track=False).items[0].body

        server.resource(f"cyberbrain://brain/{PROTOCOL}", name=PROTOCOL, mime_type="text/markdown")(
            _explaining(protocol, ResourceError)
        )
        server.run()


class _Server(MCPServer[Any]):
    async def list_tools(self) -> list[Tool]:
        tools = await super().list_tools()
        for tool in tools:
            tool.description = " ".join((tool.description or "").split())
            tool.input_schema = compact(tool.input_schema)
            tool.output_schema = compact(tool.output_schema)
        return tools

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[Any, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        """The SDK drops an unknown argument, so a misnamed scope would mean everywhere."""
        for tool in await super().list_tools():
            known = tool.input_schema["properties"]
            if tool.name == name and (unknown := ", ".join(sorted(arguments.keys() - known))):
                raise ToolError(f"{name} takes {', '.join(known)}, but not {unknown}.")
        return await super().call_tool(name, arguments, context)


def _explaining(function: Callable[..., Any], failure: type[Exception]) -> Callable[..., Any]:
    """The SDK hides the message of any error but its own."""

    @wraps(function)
    def run(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except CyberBrainError as error:
            raise failure(error.explain("mcp")) from None

    return run
