"""Shows a mounted memory as its mount serves it, which may differ from what its file says."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from cyberbrain.domain.memory import Memory, split_id
from cyberbrain.recall.status import Status


def as_served(memories: Iterable[Memory], status: Status) -> list[Memory]:
    """Return the memories, each always-on and unlimited only if its mount is."""
    mounts = {mount.name: mount for mount in status.mounts}
    served = []
    for memory in memories:
        mount = mounts.get(split_id(memory.id)[0])
        if mount:
            always = memory.always and mount.always
            memory = replace(memory, always=always, projects=memory.projects or mount.projects)
        served.append(memory)
    return served
