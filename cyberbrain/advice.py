"""How each entrance words each `NextStep`.

A person at the command line adds a flag, a program passes an argument, an agent calls a tool, and
the page has buttons. Advice that suits them all is simply part of the error's text.
"""

from __future__ import annotations

from typing import NamedTuple


class Advice(NamedTuple):
    """Templates for `str.format`. An entrance that cannot take the step is told nothing."""

    cli: str
    library: str
    mcp: str = ""
    web: str = ""


ADVICE = {
    # Brains and mounts
    "init": Advice(
        cli="Run `cyberbrain init` to make one on this machine, or "
        "`cyberbrain init github:OWNER/REPO` to use a private repository.",
        library="Make one with `Brain.init()`, or run `cyberbrain init`.",
        mcp="Ask the user to run `cyberbrain init`.",
        web="Run `cyberbrain init` in a terminal.",
    ),
    "switch_or_move": Advice(
        cli="Add --switch to use that one instead, or carry the memories over with "
        "`cyberbrain move {location}`.",
        library="Pass `switch=True` to use that one instead, or carry the memories over with "
        "`move()`.",
    ),
    "create_repository": Advice(
        cli="If it does not exist yet, add --create to make it.",
        library="If it does not exist yet, pass `create=True` to make it.",
    ),
    "assume_private": Advice(
        cli="Use its HTTPS address, or check on the host that it is private and add "
        "--assume-private.",
        library="Use its HTTPS address, or check on the host that it is private and pass "
        "`assume_private=True`.",
    ),
    "unmount": Advice(
        cli="Run `cyberbrain unmount {name}` first.",
        library='Call `unmount("{name}")` first.',
    ),
    "list_mounts": Advice(
        cli="`cyberbrain status` lists the mounts, and `cyberbrain mount NAME LOCATION` adds one.",
        library="`status()` lists the mounts, and `mount()` adds one.",
    ),
    "ask_a_person": Advice(
        cli="A person must run the command at a terminal, without --yes. An agent can use "
        "`cyberbrain propose`.",
        library="A person must decide at a terminal. A program can call `propose()`.",
        mcp="Call `propose`, and the user will decide.",
        web="A person must start the page by running `cyberbrain ui` at a terminal.",
    ),
    # Routing
    "raise_budget": Advice(
        cli="Raise --budget or --limit, or use `cyberbrain read`.",
        library="Raise `budget` or `limit`, or call `read()`.",
        mcp="Raise `budget` or `limit`, or call `read`.",
    ),
    "widen_scope": Advice(
        cli="Name yours with --project and --agent, or use --any-scope.",
        library="Pass `project` and `agent`, or `any_scope=True`.",
    ),
    "teach": Advice(
        cli='Add one with `cyberbrain teach "..."`.',
        library="Add one with `teach()`.",
        mcp="Call `propose` when you learn something lasting.",
    ),
    "import_reworded": Advice(
        cli="Import the file again, then take or reject the update in `cyberbrain review`.",
        library="Call `import_()` on the file, then approve or reject the update.",
        mcp="The file has the present wording.",
    ),
    "approve_it": Advice(
        cli="Run `cyberbrain approve {candidate}`.",
        library='Call `approve("{candidate}")`.',
    ),
    "restore_it": Advice(
        cli="Run `cyberbrain edit {id} --restore`.",
        library='Call `edit("{id}", restore=True)`.',
    ),
    "renew_it": Advice(
        cli="Give it a later day with `cyberbrain edit {id} --expires YYYY-MM-DD`.",
        library='Give it a later day with `edit("{id}", expires=...)`.',
    ),
    "add_trigger": Advice(
        cli="A trigger in the task's own words would bring it up: "
        "`cyberbrain edit {id} --trigger PHRASE`, once for each trigger that it is to have.",
        library="A trigger in the task's own words would bring it up: "
        '`edit("{id}", triggers=[...])`.',
    ),
    "add_cue": Advice(
        cli="`cyberbrain edit {id}` with --command, --error or --path sets them.",
        library='`edit("{id}", commands=[...])` sets them, as do `errors` and `paths`.',
    ),
    "clear_noise": Advice(
        cli="`cyberbrain noise {id} --undo` removes its marks.",
        library='`clear_noise("{id}")` removes its marks.',
    ),
    "list_activity": Advice(
        cli="`cyberbrain activity` shows what was served.",
        library="`activity()` gives what was served.",
    ),
    "not_always": Advice(
        cli="To serve it only where it matches, run `cyberbrain edit {id} --no-always`.",
        library='To serve it only where it matches, call `edit("{id}", always=False)`.',
    ),
    # Finding things
    "read_version": Advice(
        cli="`cyberbrain read ID` shows a memory's id and version.",
        library="`read()` gives a memory's `id` and `version`.",
        mcp="`read` gives a memory's `id` and `version`.",
        web="Open the memory again, and repeat the change.",
    ),
    "find_memory": Advice(
        cli="Find its id with `cyberbrain recall WORDS` or `cyberbrain list`.",
        library="Find its id with `recall()` or `list()`.",
        mcp="Find its id with `recall_brain`.",
        web="Search for it under Memories.",
    ),
    "use_mount": Advice(
        cli="For a mounted memory, leave out `{mount}:` and say `{id} --brain {mount}`.",
        library='For a mounted memory, use `Brain.open(brain="{mount}")` and the id {id}.',
        mcp="Check the id with `recall_brain`. A mount's memories can be read, but not changed.",
        web="Search for it under Memories. A mount's memories are read-only here.",
    ),
    "list_candidates": Advice(
        cli="`cyberbrain review` lists them.",
        library="`review()` lists them.",
        web="The inbox lists them.",
    ),
    "list_commits": Advice(
        cli="`cyberbrain log` lists the commits.",
        library="`log()` lists the commits.",
        mcp="Use the `commit` of an earlier result, or leave out `at`.",
        web="The history lists the commits.",
    ),
    # Proposing
    "give_reason": Advice(
        cli="Give --reason to say why.",
        library="Pass `reason=` to say why.",
        mcp="Give `reason` to say why.",
    ),
    "name_changed_memory": Advice(
        cli="Name that memory with --update or --retire.",
        library="Name that memory with `update=` or `retire=`.",
        mcp="Name that memory in `update` or `retire`.",
    ),
    "propose_as_update": Advice(
        cli="If so, propose it again with --update {id} --base {version}, keeping what else that "
        "memory says.",
        library='If so, propose it again with `update="{id}"` and `base="{version}"`, keeping what '
        "else that memory says.",
        mcp="If so, propose it again with `update` set to {id} and `base` to {version}, keeping "
        "what else that memory says.",
    ),
    "choose_id": Advice(
        cli="Choose another with --id, or change that memory with "
        "`cyberbrain propose --update {id}`.",
        library='Choose another `id=`, or change that memory with `update="{id}"`.',
        mcp="To change that memory, give its id in `update`.",
        web="Edit it to give it another id.",
    ),
    "repeat_on_version": Advice(
        cli="To change the new version, repeat this with --base {version}.",
        library='To change the new version, repeat this with `base="{version}"`.',
        mcp="To change the new version, repeat this with `base` set to {version}.",
        web="Look at the new version, and save again to change it.",
    ),
    "propose_again": Advice(
        cli="To raise it anew, propose it with --again.",
        library="To raise it anew, propose it with `again=True`.",
        mcp="Leave it, unless the user asks for it: they can teach it themselves.",
        web="To have it after all, add it under Memories.",
    ),
    "edit_fields": Advice(
        cli="To change {fields}, use `cyberbrain edit {id}`.",
        library='To change {fields}, pass `update="{id}"`.',
        mcp="To change {fields}, propose again with `update` set to {id}.",
        web="To change {fields}, edit {id}.",
    ),
    "restore": Advice(
        cli="`cyberbrain edit {id} --restore` serves it again.",
        library='`edit("{id}", restore=True)` serves it again.',
        mcp="Only the user can restore it.",
    ),
    "clear_body": Advice(
        cli='--body "" drops them.',
        library='`body=""` drops them.',
        mcp="An empty `body` drops them.",
        web="Empty the body to drop them.",
    ),
    "change_fusion": Advice(
        cli="Change {id} instead, or revert the fusion; `cyberbrain log {id}` shows its commit.",
        library='Change {id} instead, or revert the fusion; `log("{id}")` gives its commit.',
        mcp="Propose the change to {id} instead.",
        web="Change {id} instead, or undo the fusion in the history.",
    ),
    # Importing and exporting
    "force_export": Advice(
        cli="Choose another --output, or add --force.",
        library="Choose another path, or pass `force=True`.",
    ),
    # Deciding
    "drop_candidate": Advice(
        cli="Drop the candidate with `cyberbrain reject {candidate} --for-now`.",
        library='Drop the candidate with `reject("{candidate}", for_now=True)`.',
        web="Reject the candidate for now.",
    ),
    "replace_candidate": Advice(
        cli="Edit it onto the new version in `cyberbrain review`, or run "
        "`cyberbrain reject {candidate} --for-now` and have it proposed afresh.",
        library='Call `reject("{candidate}", for_now=True)`, and have it proposed afresh.',
        web="Reject it for now, and have it proposed afresh.",
    ),
    "approve_on_version": Advice(
        cli="Edit it onto the new version in `cyberbrain review`, or run "
        "`cyberbrain approve {candidate} --base {version}`.",
        library='To apply it to the new version, call `revise("{candidate}", base="{version}")`.',
        web="Open it to compare the two, and to apply it to the new version.",
    ),
    "approve_with_id": Advice(
        cli="To keep both, run `cyberbrain approve {candidate} --id NEW-ID`.",
        library='To keep both, call `revise("{candidate}", id=...)`.',
        web="To keep both, edit it and give it another id.",
    ),
    "approve_and_restore": Advice(
        cli="To serve it again with this update, run `cyberbrain approve {candidate} --restore`.",
        library='To serve it again with this update, call `revise("{candidate}", restore=True)`.',
        web="Open the candidate to restore the memory with it, or to reject it.",
    ),
    "decide_singly": Advice(
        cli="Decide one of them first, as with `cyberbrain approve {candidate}`.",
        library='Decide one of them first, as with `approve("{candidate}")`.',
        web="Untick one of them, or decide them one at a time.",
    ),
    "allow_narrowing": Advice(
        cli="Approve it beside that memory, or give it the same scope.",
        library="Give it the same scope, or pass `allow_narrowing=True`.",
        web="Keep both, give it the same scope, or say that this is meant.",
    ),
    "reopen_rejected": Advice(
        cli="To return it to the inbox, run `cyberbrain revert {commit} --reopen`.",
        library='To return it to the inbox, call `revert("{commit}", reopen=True)`.',
        web="Open the commit to return it to the inbox.",
    ),
    "reopen_candidate": Advice(
        cli="`cyberbrain revert COMMIT --reopen` returns it to the inbox, and `cyberbrain log` "
        "shows the commit. Or propose it with --again.",
        library="`revert(commit, reopen=True)` returns it to the inbox, and `log()` gives the "
        "commit. Or propose it with `again=True`.",
        web="Undo the rejection in the history.",
    ),
    "change_landed": Advice(
        cli="Use `cyberbrain edit`, `retire` or `revert` to change what landed.",
        library="Use `edit()`, `retire()` or `revert()` to change what landed.",
        web="Edit or retire the memory, or undo the commit in the history.",
    ),
    "revert_later_commits": Advice(
        cli="Revert the later commits first; `cyberbrain log` shows them. Or use `edit`.",
        library="Revert the later commits first; `log()` gives them. Or use `edit()`.",
        web="Undo the later commits first, or edit the memory.",
    ),
}
