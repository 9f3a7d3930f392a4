"""Answers one event of a host, in time."""

from __future__ import annotations

from cyberbrain.agents.hook.conversations import Conversation, pin_turn
from cyberbrain.agents.hook.events import Event
from cyberbrain.agents.hook.fields import session_id
from cyberbrain.agents.hook.hook_run import AlertCollector, HookRun, unavailable_notice
from cyberbrain.agents.hook.message import compose
from cyberbrain.agents.hook.off_switch import is_off_for_this_run, places_covering
from cyberbrain.agents.hook.replies import Reply, ask_reply, deny_reply, render
from cyberbrain.agents.hook.tool_call import command_line
from cyberbrain.agents.protected_commands import DENIAL, REASON, decides
from cyberbrain.brain import Brain
from cyberbrain.deadline import run_with_deadline
from cyberbrain.errors import CyberBrainError
from cyberbrain.home import Home
from cyberbrain.settings import Settings


def respond(event: Event, home: Home, deadline: float) -> str:
    """Return what to print, which is often nothing, by the `time.monotonic()` deadline."""
    # The guard comes first, so that no switch turns it off.
    if event.moment == "command" and event.host.hooks.guards and _is_deciding(event):
        if event.host.hooks.can_ask:
            return ask_reply(event, REASON)
        return deny_reply(event, DENIAL)
    if is_off_for_this_run():
        return ""
    conversation = Conversation(home, event.conversation, repeats=event.replaces_context)
    if event.resets_context:
        conversation.forget()
    if event.moment == "stop":
        conversation.drop_old()
        run_with_deadline(deadline, Brain.open(reporter=AlertCollector()).dream_soon)
    if not (event.takes_context or event.is_tool_call):
        return ""
    try:
        settings = Settings.load(home)
        reply = _serve(HookRun(event, conversation, deadline), settings)
    except CyberBrainError as error:
        if event.is_tool_call:
            return ""
        return render(event, Reply(compose([], [unavailable_notice(error)])), notify=False)
    return render(event, reply, notify=settings.notices)


def _is_deciding(event: Event) -> bool:
    # Codex gives a patch as its tool's `command`, but a patch runs nothing that it mentions.
    is_patch = event.fields.get("tool_name") == "apply_patch"
    return not is_patch and decides(command_line(event.fields))


def _serve(run: HookRun, settings: Settings) -> Reply:
    event = run.event
    if event.is_for_sub_agent and not settings.sub_agents:
        return Reply()
    if not run.has_brain() or places_covering(settings.hooks_off_in, event.folder):
        if event.moment == "prompt":
            pin_turn(run.brain.home, session_id(event.fields), {})
        return Reply()
    if event.is_tool_call:
        from cyberbrain.agents.hook.tool_answer import answer_tool_call

        return answer_tool_call(run)
    from cyberbrain.agents.hook.prompt_answer import PromptAnswer

    return PromptAnswer(run).reply()
