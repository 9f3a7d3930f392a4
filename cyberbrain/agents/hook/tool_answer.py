"""Reminds the agent at a tool call, or when one has failed."""

from __future__ import annotations

from cyberbrain.agents.hook.conversations import can_pin, pin_turn, pinned_commits
from cyberbrain.agents.hook.fields import session_id
from cyberbrain.agents.hook.hook_run import HookRun, NotReadyError, served_key
from cyberbrain.agents.hook.message import compose
from cyberbrain.agents.hook.replies import Reply
from cyberbrain.agents.hook.tool_call import read_tool_call
from cyberbrain.catalog.tool_cues import ToolCall
from cyberbrain.recall.activity_log import ServingMoment
from cyberbrain.recall.answer import Item
from cyberbrain.recall.reminders import Reminder

_MOST_TO_A_CALL = 2
# By then a memory is far up the conversation, and a failure shows that it was forgotten.
_REPEAT_AFTER_SECONDS = 15 * 60
_HELD = (
    "CyberBrain held this call once, so that you see the above first. It has not run. If it is "
    "still right, make the same call again, and it will go through."
)


def answer_tool_call(run: HookRun) -> Reply:
    """Return what holds the call, or what reminds the agent. It is empty if anything fails."""
    event = run.event
    call = read_tool_call(event.fields)
    is_before = event.moment == "command"
    hooks = event.host.hooks
    if not any(call) or (not is_before and hooks.context_before_tool and not call.errors):
        return Reply()
    reminders = _reminders(run, call)
    if is_before:
        held = _hold(run, [reminder for reminder in reminders if reminder.holds])
        if held.text or not hooks.context_before_tool:
            return held
    items: list[Item] = []
    for reminder in reminders:
        if len(items) < _MOST_TO_A_CALL and _claim(run, reminder):
            items.append(reminder.item)
    run.record(_moment_of(call), items)
    return Reply(compose(items), items)


def _reminders(run: HookRun, call: ToolCall) -> list[Reminder]:
    """Ask the brain at the turn's commits. With no prompt on record, this call pins the turn."""
    event = run.event
    session = session_id(event.fields)
    commits = pinned_commits(run.brain.home, session)
    if commits == {}:
        return []  # The prompt found the store unreachable.
    if commits is None and run.brain.is_remote and not can_pin(run.brain.home):
        return []  # Every call would count as the first, and wait for the network.
    try:
        found = run.ask(
            lambda: run.brain.remind(
                **call._asdict(), agent=event.host.name, cwd=event.folder, at=commits
            )
        )
    except NotReadyError:
        if commits is None:
            pin_turn(run.brain.home, session, {})
        return []
    if commits is None:
        pin_turn(run.brain.home, session, found.commits)
    return found.items


def _hold(run: HookRun, reminders: list[Reminder]) -> Reply:
    """Hold the call for the memories that have not held one here, even if they were served."""
    # A hold that cannot be recorded would stop the call every time, so it is left out.
    are_new = run.conversation.claim(
        [f"held {served_key(one.item)}" for one in reminders], unsure=False
    )
    # All of them are shown, since the call goes through the next time.
    items = [reminder.item for reminder, is_new in zip(reminders, are_new, strict=True) if is_new]
    if not items:
        return Reply()
    run.conversation.claim([served_key(item) for item in items])
    run.record("interrupt", items)
    return Reply(compose(items, [_HELD]), items, holds=True)


def _claim(run: HookRun, reminder: Reminder) -> bool:
    """Whether the agent should be told now. If so, the conversation counts it as told."""
    keys = [served_key(reminder.item)]
    if reminder.is_for_error:
        return run.conversation.claim(keys, again_after=_REPEAT_AFTER_SECONDS)[0]
    return not run.host_rules.already_says(reminder.memory) and run.conversation.claim(keys)[0]


def _moment_of(call: ToolCall) -> ServingMoment:
    if call.errors:
        return "error"
    if call.commands:
        return "command"
    return "file" if call.paths else "address"
