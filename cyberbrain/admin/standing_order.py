"""Shares approved memories of chosen projects or tags with a mount, as they arrive or change."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cyberbrain.admin.share import propose_copies, select
from cyberbrain.domain.fields import clean_field
from cyberbrain.errors import CyberBrainError, InputError
from cyberbrain.home import read_state, write_state
from cyberbrain.recall.project import canonical_project, without_host
from cyberbrain.recall.sources import Mount
from cyberbrain.repository import IndexResetError, Repository
from cyberbrain.review.proposal_result import Proposal

# The version of each memory that was last proposed. If it is lost, the mount knows its duplicates.
_SENT_FILE = "shared.json"
_REASON = "Shared by a standing order."


@dataclass(frozen=True)
class StandingOrder:
    projects: Sequence[str]
    tags: Sequence[str]
    anonymous: bool

    @classmethod
    def of(cls, projects: Sequence[str], tags: Sequence[str], anonymous: bool) -> StandingOrder:
        """Check a new order. A folder is saved as its project's name."""
        names = [without_host(canonical_project(project)) for project in projects]
        order = cls(clean_field("projects", names), clean_field("tags", list(tags)), anonymous)
        if not (order.projects or order.tags):
            raise InputError("A standing order needs a project or a tag.")
        return order


def follow(mount: Mount, own: Repository) -> None:
    """Carry out a mount's saved order, and warn of what could not be shared."""
    saved = mount.share or {}
    is_anonymous = bool(saved.get("anonymous"))
    order = StandingOrder(saved.get("projects", ()), saved.get("tags", ()), is_anonymous)
    reporter = own.reporter
    try:
        proposals = carry_out(order, own, mount.repository)
    except (CyberBrainError, IndexResetError) as error:
        reporter.warn(f"Nothing was shared with {mount.name}, until the next approval. {error}")
        return
    for proposal in proposals:
        if proposal.status == "skipped":
            reporter.warn(f"{proposal.id} was not shared with {mount.name}. {proposal.note}")


def carry_out(
    order: StandingOrder, own: Repository, target: Repository, *, is_new: bool = False
) -> list[Proposal]:
    """Propose what the order covers and has not sent yet. With nothing, the mount is not contacted.

    A later fusion is left out, as it may hold statements that the order does not cover.
    """
    file = target.local_folder / _SENT_FILE
    sent = {} if is_new else read_state(file)
    due = {
        memory.id: memory.version
        for memory in select(own, order.projects, order.tags)
        if sent.get(memory.id) != memory.version
        and (is_new or memory.id in sent or memory.source != "dream")
    }
    proposals = []
    if due:
        anonymous = order.anonymous
        proposals = propose_copies(own, target, list(due), anonymous=anonymous, reason=_REASON)
    if due or is_new:
        write_state(file, sent | due)
    return proposals
