"""Who is calling a tool, and from which folder."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp.server.mcpserver import Context, ListRoots, Resolve
from mcp.shared.exceptions import MCPError
from mcp.types import ListRootsRequest, ListRootsResult
from pydantic import ValidationError

from cyberbrain.hosts.table import HOSTS
from cyberbrain.recall.project import find_project

_ROOTS_SECONDS = 2


class Caller(NamedTuple):
    client: str | None
    folder: Path | None  # None for the server's own working folder.


async def _roots(context: Context[Any, Any]) -> ListRoots | ListRootsResult | None:
    capabilities = context.client_capabilities
    if capabilities is None or capabilities.roots is None:
        return None
    if not context.session.can_send_request:
        return ListRoots()  # Newer protocols have the client answer, and then repeat its call.
    # Asked here rather than by the SDK, which fails the call if the client has no answer.
    listed: ListRootsResult | None = None
    with anyio.move_on_after(_ROOTS_SECONDS), suppress(MCPError, ValidationError):
        listed = await context.session.send_request(ListRootsRequest(), ListRootsResult)
    return listed


async def _caller(
    context: Context[Any, Any], listed: Annotated[ListRootsResult | None, Resolve(_roots)]
) -> Caller:
    urls = [urlsplit(str(root.uri)) for root in (listed.roots if listed else ())]
    folders = [Path(url2pathname(url.path)) for url in urls]
    client = context.session.client_params
    return Caller(
        _agent_name(client.client_info.name) if client else None,
        next(filter(find_project, folders), folders[0] if folders else None),
    )


def _agent_name(client: str) -> str:
    """Clients call themselves, for example, `codex-mcp-client`."""
    return next((name for name in HOSTS if name in client.lower()), client)


Calling = Annotated[Caller, Resolve(_caller)]
