"""How each entrance words each `NextStep`.

A person at the command line adds a flag, a program passes an argument, an agent calls a tool, and
the page has buttons. Advice that suits them all is simply part of the error's text.
"""

from __future__ import annotations

from typing import NamedTuple


class Wording(NamedTuple):
    """Templates for `str.format`. An entrance that cannot take the step is told nothing."""

    cli: str
    library: str
    mcp: str = ""
    web: str = ""


WORDINGS = {
    # Brains and mounts
    "init": Wording(
        cli="Run `cyberbrain init` to make one on this machine, or "
        "`cyberbrain init github:OWNER/REPO` to use a private repository.",
        library="Make one with `Brain.init()`, or run `cyberbrain init`.",
        mcp="Ask the user to run `cyberbrain init`.",
        web="Run `cyberbrain init` in a terminal.",
    ),
    "switch_or_move": Wording(
        cli="Add --switch to use that one instead, or carry the memories over with "
        "`cyberbrain move {location}`.",
        library="Pass `switch=True` to use that one instead, or carry the memories over with "
        "`move()`.",
    ),
    "unmount": Wording(
        cli="Run `cyberbrain unmount {name}` first.",
        library='Call `unmount("{name}")` first.',
    ),
    "list_mounts": Wording(
        cli="`cyberbrain status` lists the mounts, and `cyberbrain mount NAME LOCATION` adds one.",
        library="`status()` lists the mounts, and `mount()` adds one.",
    ),
    "ask_a_person": Wording(
        cli="A person must run the command at a terminal, without --yes. An agent can use "
        "`cyberbrain propose`.",
        library="A person must decide at a terminal. A program can call `propose()`.",
        mcp="Call `propose`, and the user will decide.",
        web="A person must start the page by running `cyberbrain ui` at a terminal.",
    ),
    # Finding things
    "read_version": Wording(
        cli="`cyberbrain read ID` shows a memory's id and version.",
        library="`read()` gives a memory's `id` and `version`.",
        mcp="`read` gives a memory's `id` and `version`.",
        web="Open the memory again, and repeat the change.",
    ),
    "list_candidates": Wording(
        cli="`cyberbrain review` lists them.",
        library="`review()` lists them.",
        web="The inbox lists them.",
    ),
    "list_commits": Wording(
        cli="`cyberbrain log` lists the commits.",
        library="`log()` lists the commits.",
        mcp="Use the `commit` of an earlier result, or leave out `at`.",
        web="The history lists the commits.",
    ),
    # Proposing
    "give_reason": Wording(
        cli="Give --reason to say why.",
        library="Pass `reason=` to say why.",
        mcp="Give `reason` to say why.",
    ),
    "name_changed_memory": Wording(
        cli="Name that memory with --update or --retire.",
        library="Name that memory with `update=` or `retire=`.",
        mcp="Name that memory in `update` or `retire`.",
    ),
    "choose_id": Wording(
        cli="Choose another with --id, or change that memory with "
        "`cyberbrain propose --update {id}`.",
        library='Choose another `id=`, or change that memory with `update="{id}"`.',
        mcp="To change that memory, give its id in `update`.",
        web="Edit it to give it another id.",
    ),
    "repeat_on_version": Wording(
        cli="To change the new version, repeat this with --base {version}.",
        library='To change the new version, repeat this with `base="{version}"`.',
        mcp="To change the new version, repeat this with `base` set to {version}.",
        web="Look at the new version, and save again to change it.",
    ),
    "propose_again": Wording(
        cli="To raise it anew, propose it with --again.",
        library="To raise it anew, propose it with `again=True`.",
        mcp="Leave it, unless the user asks for it: they can teach it themselves.",
        web="To have it after all, run `cyberbrain teach` in a terminal.",
    ),
    "edit_fields": Wording(
        cli="To change {fields}, use `cyberbrain edit {id}`.",
        library='To change {fields}, pass `update="{id}"`.',
        mcp="To change {fields}, propose again with `update` set to {id}.",
        web="To change {fields}, edit {id}.",
    ),
    "restore": Wording(
        cli="`cyberbrain edit {id} --restore` serves it again.",
        library='`edit("{id}", restore=True)` serves it again.',
        mcp="Only the user can restore it.",
    ),
    "clear_body": Wording(
        cli='--body "" drops them.',
        library='`body=""` drops them.',
        mcp="An empty `body` drops them.",
        web="Empty the body to drop them.",
    ),
    "change_fusion": Wording(
        cli="Change {id} instead, or revert the fusion; `cyberbrain log {id}` shows its commit.",
        library='Change {id} instead, or revert the fusion; `log("{id}")` gives its commit.',
        mcp="Propose the change to {id} instead.",
        web="Change {id} instead, or undo the fusion in the history.",
    ),
    # Deciding
    "drop_candidate": Wording(
        cli="Drop the candidate with `cyberbrain reject {candidate} --for-now`.",
        library='Drop the candidate with `reject("{candidate}", for_now=True)`.',
        web="Reject the candidate for now.",
    ),
    "replace_candidate": Wording(
        cli="Edit it onto the new version in `cyberbrain review`, or run "
        "`cyberbrain reject {candidate} --for-now` and have it proposed afresh.",
        library='Call `reject("{candidate}", for_now=True)`, and have it proposed afresh.',
        web="Reject it for now, and have it proposed afresh.",
    ),
    "approve_on_version": Wording(
        cli="Edit it onto the new version in `cyberbrain review`, or run "
        "`cyberbrain approve {candidate} --base {version}`.",
        library='To apply it to the new version, call `revise("{candidate}", base="{version}")`.',
        web="Open it to compare the two, and to apply it to the new version.",
    ),
    "approve_with_id": Wording(
        cli="To keep both, run `cyberbrain approve {candidate} --id NEW-ID`.",
        library='To keep both, call `revise("{candidate}", id=...)`.',
        web="To keep both, edit it and give it another id.",
    ),
    "change_landed": Wording(
        cli="Use `cyberbrain edit`, `retire` or `revert` to change what landed.",
        library="Use `edit()`, `retire()` or `revert()` to change what landed.",
        web="Edit or retire the memory, or undo the commit in the history.",
    ),
    "revert_later_commits": Wording(
        cli="Revert the later commits first; `cyberbrain log` shows them. Or use `edit`.",
        library="Revert the later commits first; `log()` gives them. Or use `edit()`.",
        web="Undo the later commits first, or edit the memory.",
    ),
}
