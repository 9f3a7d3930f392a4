"""Who is calling a tool, and from which folder."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from cyberbrain.hosts.places import path_of_uri
from cyberbrain.hosts.table import HOSTS
from cyberbrain.mcp.jsonrpc import Json
from cyberbrain.recall.project import find_project


class Caller(NamedTuple):
    client: str | None
    folder: Path | None  # None for the server's own working folder.


def identify_caller(client_info: Json, roots_result: object) -> Caller:
    """Name the caller from its `clientInfo` and its answer to `roots/list`, if it gave one."""
    return Caller(_agent_name(client_info), _project_folder(_root_folders(roots_result)))


def _agent_name(client_info: Json) -> str | None:
    """Find a host's name in what a client calls itself, such as `codex-mcp-client`."""
    client = client_info.get("name")
    if not isinstance(client, str):
        return None
    return next((name for name in HOSTS if name in client.lower()), client)


def _root_folders(roots_result: object) -> list[Path]:
    folders = []
    match roots_result:
        case {"roots": list(roots)}:
            for root in roots:
                match root:
                    case {"uri": str(uri)} if uri.startswith("file:") and path_of_uri(uri):
                        folders.append(Path(path_of_uri(uri)))
    return folders


def _project_folder(folders: list[Path]) -> Path | None:
    """Return the first folder that is in a project, or else the first."""
    for folder in folders:
        if find_project(folder):
            return folder
    return folders[0] if folders else None
