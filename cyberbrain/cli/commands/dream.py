"""`cyberbrain dream`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from cyberbrain.cli.current_brain import command_line, open_brain
from cyberbrain.cli.options import brain_option, json_option
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.enrich.report import describe_enrichments
from cyberbrain.text.display import one_line, plural, shorten

if TYPE_CHECKING:
    from cyberbrain.dream.report import DreamReport


_SHOWN = 10
_FUSION_HEADINGS = {"planned": "Would propose", "pending": "Proposed", "approved": "Policy let in"}


@click.command()
@click.option("--dry-run", is_flag=True, help="Show what it would do, and change nothing.")
@brain_option
@json_option
def dream(dry_run: bool, as_json: bool) -> None:
    """Tidy up: propose fusions, fade the unused, flag contradictions.

    Nothing is deleted. A fusion awaits review like any other candidate.

    \b
    Example: cyberbrain dream --dry-run
    """
    report = open_brain().dream(dry_run=dry_run)
    if as_json:
        print_json(report)
    elif _has_news(report):
        _show_fusions(report)
        _show_restorations(report)
        _show_enrichments(report)
        _show_flags(report)
    else:
        say("Nothing new to fuse, fade or flag.")


def _has_news(report: DreamReport) -> bool:
    proposed = report.candidates or report.restorations or report.enrichments
    return bool(proposed or report.faded or report.contradictions or report.expired)


def _show_restorations(report: DreamReport) -> None:
    if not report.restorations:
        return
    count = plural(len(report.restorations), "statement")
    say(f"Found {count} that a fusion left out, and that no agent is served:", bold=True)
    for restoration in report.restorations[:_SHOWN]:
        say(f"  {one_line(restoration.summary)} ({restoration.id})")
    _show_rest(report.restorations)
    if not report.dry_run:
        note(f"Approve serving them again with: {command_line('review')}")


def _show_enrichments(report: DreamReport) -> None:
    for line in describe_enrichments(report.enrichments):
        say(line, bold=True)
    if any(each.status == "pending" for each in report.enrichments):
        note(f"Approve them with: {command_line('review')}")


def _show_fusions(report: DreamReport) -> None:
    for status, heading in _FUSION_HEADINGS.items():
        fusions = [fusion for fusion in report.candidates if fusion.status == status]
        if not fusions:
            continue
        members = sum(len(fusion.members) for fusion in fusions)
        say(f"{heading} {plural(len(fusions), 'fusion')} of {members:,} memories:", bold=True)
        for fusion in fusions[:_SHOWN]:
            say(f"  {one_line(fusion.summary)}")
            say(f"    from {', '.join(fusion.members)}. {fusion.note}".rstrip(), dim=True)
        _show_rest(fusions)
        if status == "pending":
            note(f"Nothing changes until you approve them: {command_line('review')}")
        elif status == "approved":
            note(f"To undo: {command_line(f'revert {report.commit[:12]}')}")


def _show_flags(report: DreamReport) -> None:
    faded = report.faded
    if faded:
        verb = "Would fade" if report.dry_run else "Faded"
        say(f"{verb} {plural(len(faded), 'memory')}, long unused on this machine:", bold=True)
        _show_ids(faded)
    contradictions = report.contradictions
    if contradictions:
        say(f"Found {plural(len(contradictions), 'contradiction')}:", bold=True, fg="yellow")
        for pair in contradictions[:_SHOWN]:
            for mark, memory_id, said in zip(("-", " "), pair.ids, pair.statements, strict=True):
                say(f"  {mark} {shorten(one_line(said), 200)} ({memory_id})")
        _show_rest(contradictions)
        note(f"Both are served until you edit the wrong one, or: {command_line('retire ID')}")
        note(f"If both can hold: {command_line('dismiss ID OTHER_ID')}")
    expired = report.expired
    if expired:
        say(f"Found {plural(len(expired), 'expired memory')}, no longer served:", bold=True)
        _show_ids(expired)
        renew = command_line("edit ID --expires DATE")
        note(f"Renew with `{renew}`, or close with `{command_line('retire ID')}`.")


def _show_ids(ids: Sequence[str]) -> None:
    say(f"  {', '.join(ids[:_SHOWN])}")
    _show_rest(ids)


def _show_rest(items: Sequence[object]) -> None:
    if len(items) > _SHOWN:
        say(f"  and {len(items) - _SHOWN:,} more, which --json lists", dim=True)
