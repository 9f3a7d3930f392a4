"""`cyberbrain share`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from cyberbrain.cli.current_brain import command_line, open_brain
from cyberbrain.cli.options import json_option, yes_option
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.cli.prompts import confirm, will_ask
from cyberbrain.cli.proposal_output import print_proposal
from cyberbrain.errors import InputError
from cyberbrain.text.display import one_line, plural

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.review.proposal_result import Proposal

_Names = tuple[str, ...]


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--to", required=True, metavar="NAME", help="The mounted brain.")
@click.option("--project", "projects", multiple=True, metavar="NAME", help="All limited to it.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="All that have this tag.")
@click.option("--standing", is_flag=True, help="Also share such memories as they are approved.")
@click.option("--stop", is_flag=True, help="End the standing order.")
@click.option("--anonymous", is_flag=True, help="Leave your name out of the files.")
@click.option("--reason", default="", metavar="TEXT", help="Why, for its reviewers.")
@click.option("--again", is_flag=True, help="Raise it even if it was rejected there.")
@yes_option
@json_option
def share(
    ids: _Names,
    projects: _Names,
    tags: _Names,
    standing: bool,
    stop: bool,
    yes: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Propose copies of your memories to a mounted brain.

    Name them, or choose all that have any of some projects or tags.

    \b
    Example: cyberbrain share staging-roles-need-admin --to team
             cyberbrain share --tag staging --standing --to team
    """
    has_filter = bool(projects or tags)
    if [bool(ids), has_filter, stop].count(True) != 1:
        raise InputError("Give either ids, or --project and --tag, or --stop.")
    if standing and (not has_filter or options["reason"] or options["again"]):
        raise InputError("A standing order takes --project or --tag, and no --reason or --again.")
    brain = open_brain()
    to = options["to"]
    if stop:
        brain.stop_sharing(to)
        if as_json:
            print_json({"candidates": []})
        else:
            say(f"Nothing more is shared with {to} unless you name it. Its copies stay.")
        return
    chosen = list(ids) or [one.id for one in brain.to_share(projects=projects, tags=tags)]
    if not chosen and not standing:
        raise InputError("No active memory has such a project or tag. See `cyberbrain list`.")
    if will_ask(yes):
        _show(brain, chosen)
    what = "this" if len(chosen) == 1 else plural(len(chosen), "memory")
    later = ", and all such that are approved from now on" if standing else ""
    via = confirm(f"Let everyone who can read {to} see {what}{later}?", yes, default=False)
    if len(ids) == 1:
        print_proposal(brain.share(ids[0], via=via, **options), as_json, brain=to)
    elif standing:
        order = {"projects": projects, "tags": tags, "anonymous": options["anonymous"]}
        _report(brain.keep_sharing(to, via=via, **order), to, as_json)
        note(f"The order stands on this machine until `cyberbrain share --stop --to {to}`.")
    else:
        _report(brain.share_many(chosen, via=via, **options), to, as_json)
    if options["anonymous"]:
        note(
            "The files do not name you, but the host still records whose account pushed, and when."
        )


def _show(brain: Brain, ids: list[str]) -> None:
    for memory in brain.read(ids, track=False).items if ids else ():
        say(f"{memory.summary}\n{memory.body}".rstrip(), err=True)


def _report(proposals: list[Proposal], to: str, as_json: bool) -> None:
    if as_json:
        print_json({"candidates": proposals})
        return
    for proposal in proposals:
        say(one_line(f"{proposal.id}: {proposal.status}. {proposal.note}"))
    waiting = sum(proposal.status == "pending" for proposal in proposals)
    if waiting:
        note(f"{plural(waiting, 'candidate')} awaiting `{command_line('review', to)}`.")
