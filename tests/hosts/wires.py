"""The four streaming protocols in which hosts talk to a model."""

import json
from typing import NamedTuple

STREAMING_PATHS = ("/messages", "/responses", "/chat/completions", ":streamGenerateContent")


class Call(NamedTuple):
    """A tool call, as the host names it. Text for `arguments` is the input of a custom tool."""

    name: str
    arguments: dict | str
    namespace: str | None = None


class Reply(NamedTuple):
    """One answer of the model: its calls by id, or text if there are none."""

    id: str
    calls: dict[str, Call]
    text: str
    input_tokens: int


def strings_in(value):
    """Every string in a JSON value, in order."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from strings_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from strings_in(item)


def objects_in(value):
    """Every object in a JSON value, outermost first."""
    if isinstance(value, dict):
        yield value
        yield from objects_in(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from objects_in(item)


def stream(path, reply):
    """The body of the response, in the protocol that the request's path names."""
    if "/messages" in path:
        return _named_events(_anthropic(reply))
    if "/responses" in path:
        return _named_events(_responses(reply))
    if "/chat/completions" in path:
        return _events(_chat(reply)) + "data: [DONE]\n\n"
    return _events(_gemini(reply))


def tool_results(body):
    """What the host sent back for each call, by the call's id."""
    results = {}
    for part in objects_in(body):
        if part.get("type") == "tool_result":
            results[part["tool_use_id"]] = part.get("content")
        elif part.get("type") in ("function_call_output", "custom_tool_call_output"):
            results[part["call_id"]] = part["output"]
        elif part.get("role") == "tool":
            results[part["tool_call_id"]] = part["content"]
        elif "functionResponse" in part:
            results[part["functionResponse"].get("id")] = part["functionResponse"]["response"]
    return {call_id: "\n".join(strings_in(result)) for call_id, result in results.items()}


def _events(events):
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events)


def _named_events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _anthropic(reply):
    usage = {"input_tokens": reply.input_tokens, "output_tokens": 1}
    message = {"id": reply.id, "type": "message", "role": "assistant", "model": "scripted"}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    blocks = [
        (
            {"type": "tool_use", "id": call_id, "name": call.name, "input": {}},
            {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)},
        )
        for call_id, call in reply.calls.items()
    ]
    text = ({"type": "text", "text": ""}, {"type": "text_delta", "text": reply.text})
    for index, (block, delta) in enumerate(blocks or [text]):
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if reply.calls else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def _responses(reply):
    yield {"type": "response.created", "response": {"id": reply.id}}
    items = []
    for call_id, call in reply.calls.items():
        item = {"call_id": call_id, "name": call.name, "namespace": call.namespace}
        if isinstance(call.arguments, str):
            items.append({**item, "type": "custom_tool_call", "input": call.arguments})
        else:
            items.append({**item, "type": "function_call", "arguments": json.dumps(call.arguments)})
    content = [{"type": "output_text", "text": reply.text}]
    text = {"type": "message", "role": "assistant", "id": reply.id, "content": content}
    for item in items or [text]:
        yield {"type": "response.output_item.done", "item": item}
    tokens = reply.input_tokens
    usage = {"input_tokens": tokens, "output_tokens": 1, "total_tokens": tokens + 1}
    yield {"type": "response.completed", "response": {"id": reply.id, "usage": usage}}


def _chat(reply):
    calls = [
        {
            "index": index,
            "id": call_id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
        }
        for index, (call_id, call) in enumerate(reply.calls.items())
    ]
    chunk = {"id": reply.id, "created": 1, "model": "scripted", "object": "chat.completion.chunk"}
    delta = {"tool_calls": calls} if calls else {"content": reply.text}
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    tokens = reply.input_tokens
    usage = {"prompt_tokens": tokens, "completion_tokens": 1, "total_tokens": tokens + 1}
    end = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if calls else "stop"}
    yield {**chunk, "choices": [end], "usage": usage}


def _gemini(reply):
    parts = [
        {"functionCall": {"id": call_id, "name": call.name, "args": call.arguments}}
        for call_id, call in reply.calls.items()
    ]
    content = {"role": "model", "parts": parts or [{"text": reply.text}]}
    tokens = reply.input_tokens
    usage = {"promptTokenCount": tokens, "candidatesTokenCount": 1, "totalTokenCount": tokens + 1}
    yield {"candidates": [{"content": content, "finishReason": "STOP"}], "usageMetadata": usage}


def whole_gemini_reply(reply):
    """The body for `generateContent`, which Gemini CLI uses for summaries."""
    return json.dumps(next(_gemini(reply)))
