"""Writes one conversation the way each host would.

A conversation is a list of what the person typed; the agent answers each. Every writer puts its
file in the host's usual place under `home`, and gives the n-th message the id `<name>-<n>`.
"""

import json
import sqlite3
import zipfile
from contextlib import closing

import zstandard

from cyberbrain.hosts.places import locate
from cyberbrain.hosts.table import AGENTS

TIME = "2026-08-01T12:00:00.000Z"
MILLISECONDS = 1785585600000
ANSWER = "Done. I will never use pip again, and always run the tests."


def jsonl(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
    return path


def document(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=2), "utf-8")
    return path


def database(path, **tables):
    """Each table is its columns and its rows. A dict in a row is stored as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA journal_mode = WAL")
        for name, (columns, rows) in tables.items():
            db.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
            for row in rows:
                values = [json.dumps(cell) if isinstance(cell, dict) else cell for cell in row]
                db.execute(f"INSERT INTO {name} VALUES ({','.join('?' * len(row))})", values)
    return path


def numbered(name, said):
    return ((f"{name}-{number}", text) for number, text in enumerate(said))


def claude_user(key, content, cwd=None, **extra):
    message = {"role": "user", "content": content}
    about = {"uuid": key, "timestamp": TIME, "cwd": cwd and str(cwd), "isSidechain": False}
    return {"type": "user", **about, "message": message} | extra


def claude_answer(text=ANSWER):
    content = [{"type": "text", "text": text}]
    return {"type": "assistant", "message": {"role": "assistant", "content": content}}


def claude(home, name, said, cwd=None):
    turns = ((claude_user(key, text, cwd), claude_answer()) for key, text in numbered(name, said))
    return jsonl(home / ".claude/projects/-p" / f"{name}.jsonl", (r for t in turns for r in t))


def codex_record(kind, **payload):
    return {"timestamp": TIME, "type": kind, "payload": payload}


def codex_message(role, text):
    content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
    return codex_record("response_item", type="message", role=role, content=content)


def codex(home, name, said, cwd=None, *, legacy=False, **meta):
    records = [codex_record("session_meta", id=name, cwd=cwd and str(cwd), **meta)]
    for key, text in numbered(name, said):
        item = {"type": "UserMessage", "id": key, "content": [{"type": "text", "text": text}]}
        event = {"type": "item_completed", "turn_id": f"turn-{key}", "item": item}
        event = {"type": "user_message", "message": text} if legacy else event
        records += [codex_message("user", text), codex_record("event_msg", **event)]
        records.append(codex_message("assistant", ANSWER))
    return jsonl(home / ".codex/sessions/2026/08/01" / f"rollout-{name}.jsonl", records)


def codex_legacy(home, name, said, cwd=None, **meta):
    return codex(home, name, said, cwd, legacy=True, **meta)


def codex_compressed(home, name, said, cwd=None):
    plain = codex(home, name, said, cwd)
    packed = plain.with_suffix(".jsonl.zst")
    packed.write_bytes(zstandard.compress(plain.read_bytes()))
    plain.unlink()
    return packed


def _gemini(home, name, said, cwd):
    folder = home / ".gemini/tmp/project"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".project_root").write_text(str(cwd or ""), "utf-8")
    messages = []
    for key, text in numbered(name, said):
        messages.append({"id": key, "timestamp": TIME, "type": "user", "content": [{"text": text}]})
        messages.append({"id": f"{key}-answer", "type": "gemini", "content": ANSWER})
    header = {"sessionId": name, "projectHash": "ab12", "startTime": TIME, "kind": "main"}
    return folder / "chats" / f"session-{name}.jsonl", header, messages


def gemini(home, name, said, cwd=None):
    path, header, messages = _gemini(home, name, said, cwd)
    return jsonl(path, [header, *messages])


def gemini_document(home, name, said, cwd=None):
    path, header, messages = _gemini(home, name, said, cwd)
    return document(path.with_suffix(".json"), header | {"messages": messages})


def _cursor_folder(home, cwd):
    slug = "-".join(cwd.parts[1:]).replace("_", "-") if cwd else "unknown-folder"
    return home / ".cursor/projects" / slug / "agent-transcripts"


def _cursor_query(text):
    stamp = "<timestamp>Saturday, Aug 1, 2026, 1:06 PM (UTC+3)</timestamp>"
    return f"{stamp}\n<user_query>\n{text}\n</user_query>"


def cursor(home, name, said, cwd=None):
    records = [
        {"role": role, "message": {"content": [{"type": "text", "text": words}]}}
        for text in said
        for role, words in (("user", _cursor_query(text)), ("assistant", ANSWER))
    ]
    return jsonl(_cursor_folder(home, cwd) / name / f"{name}.jsonl", records)


def cursor_text(home, name, said, cwd=None):
    path = _cursor_folder(home, cwd) / f"{name}.txt"
    path.parent.mkdir(parents=True, exist_ok=True)
    turns = (f"user:\n{_cursor_query(text)}\n\nassistant:\n{ANSWER}\n\n" for text in said)
    path.write_text("".join(turns), "utf-8")
    return path


def cursor_editor(home, name, said, cwd=None):
    headers, rows = [], []
    for key, text in numbered(name, said):
        for bubble, kind, words in ((key, 1, text), (f"{key}-answer", 2, ANSWER)):
            headers.append({"bubbleId": bubble, "type": kind})
            rows.append(
                (f"bubbleId:{name}:{bubble}", {"type": kind, "text": words, "createdAt": TIME})
            )
    workspace = {"uri": {"fsPath": cwd and str(cwd)}}
    chat = {"fullConversationHeadersOnly": headers, "workspaceIdentifier": workspace}
    path = locate(AGENTS["cursor"], "<editors>/Cursor/User") / "globalStorage/state.vscdb"
    return database(
        path, cursorDiskKV=("key UNIQUE, value", [(f"composerData:{name}", chat), *rows])
    )


def opencode_1(home, name, said, cwd=None, parent=None):
    messages, parts = [], []
    for number, (key, text) in enumerate(numbered(name, said)):
        for step, (message, role, words) in enumerate(
            ((key, "user", text), (f"{key}a", "assistant", ANSWER))
        ):
            messages.append((message, name, MILLISECONDS + 2 * number + step, {"role": role}))
            parts.append((f"part-{message}", message, {"type": "text", "text": words}))
    return database(
        home / ".local/share/opencode/opencode.db",
        session=("id, parent_id, directory", [(name, parent, cwd and str(cwd))]),
        message=("id, session_id, time_created, data", messages),
        part=("id, message_id, data", parts),
    )


def opencode_2(home, name, said, cwd=None, parent=None, fork=None):
    rows = []
    for key, text in numbered(name, said):
        for kind, words in (("user", text), ("synthetic", ANSWER), ("assistant", ANSWER)):
            row_id = key if kind == "user" else f"{key}-{kind}"
            rows.append((row_id, name, kind, len(rows), MILLISECONDS, {"text": words}))
    return database(
        home / ".local/share/opencode/opencode.db",
        session_v2=(
            "id, parent_id, fork_session_id, directory",
            [(name, parent, fork, cwd and str(cwd))],
        ),
        session_message=("id, session_id, type, seq, time_created, data", rows),
    )


def copilot_event(kind, key=None, **data):
    return {"type": kind, "id": key, "timestamp": TIME, "data": data}


def copilot(home, name, said, cwd=None):
    events = [copilot_event("session.start", sessionId=name, context={"cwd": cwd and str(cwd)})]
    for key, text in numbered(name, said):
        events.append(copilot_event("user.message", key, content=text, transformedContent=ANSWER))
        events.append(copilot_event("assistant.message", content=ANSWER))
    return jsonl(home / ".copilot/session-state" / name / "events.jsonl", events)


def _vscode(name, said, cwd):
    folder = locate(AGENTS["copilot"], "<editors>/Code/User") / "workspaceStorage/abc"
    document(folder / "workspace.json", {"folder": cwd and cwd.as_uri()})
    answered = {"timestamp": MILLISECONDS, "response": [{"value": ANSWER}]}
    requests = [
        {"requestId": k, "message": {"text": t}} | answered for k, t in numbered(name, said)
    ]
    return folder / "chatSessions" / f"{name}.jsonl", requests


def vscode(home, name, said, cwd=None):
    path, (first, *later) = _vscode(name, said, cwd)
    changes = [{"kind": 2, "k": ["requests"], "v": [request]} for request in later]
    return jsonl(path, [{"kind": 0, "v": {"sessionId": name, "requests": [first]}}, *changes])


def vscode_document(home, name, said, cwd=None):
    path, requests = _vscode(name, said, cwd)
    return document(path.with_suffix(".json"), {"version": 3, "requests": requests})


def chatgpt_conversation(name, said):
    mapping, parent = {"root": {"parent": None, "message": None}}, "root"
    for key, text in numbered(name, said):
        for node, role, words in ((key, "user", text), (f"{key}-answer", "assistant", ANSWER)):
            message = {"id": node, "author": {"role": role}, "create_time": MILLISECONDS / 1000}
            mapping[node] = {"parent": parent, "message": message | {"content": {"parts": [words]}}}
            parent = node
    return {"id": name, "mapping": mapping, "current_node": parent}


def chatgpt(home, name, said, cwd=None):
    return document(home / "export/conversations.json", [chatgpt_conversation(name, said)])


def chatgpt_zipped(home, name, said, cwd=None):
    with zipfile.ZipFile(home / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("user.json", "{}")
        archive.writestr("conversations-000.json", json.dumps([chatgpt_conversation(name, said)]))
    return home / "export.zip"


def qwen_record(kind, text, **extra):
    message = {"role": "user" if kind == "user" else "model", "parts": [{"text": text}]}
    return {"sessionId": "s", "timestamp": TIME, "type": kind, "message": message} | extra


def qwen(home, name, said, cwd=None):
    records = []
    for key, text in numbered(name, said):
        about = {"uuid": key, "sessionId": name, "cwd": cwd and str(cwd), "provenance": "real_user"}
        records += [qwen_record("user", text, **about), qwen_record("assistant", ANSWER)]
    return jsonl(home / ".qwen/projects/-p/chats" / f"{name}.jsonl", records)


def codebuddy_message(role, text, **extra):
    content = [{"type": "input_text" if role == "user" else "output_text", "text": text}]
    about = {"timestamp": MILLISECONDS, "providerData": {"agent": "cli"}, "sessionId": "s"}
    return {"type": "message", "role": role, "content": content, **about} | extra


def codebuddy(home, name, said, cwd=None):
    records = []
    for key, text in numbered(name, said):
        about = {"sessionId": name, "cwd": cwd and str(cwd)}
        records.append(codebuddy_message("user", text, id=key, **about))
        records.append(codebuddy_message("assistant", ANSWER, **about))
    return jsonl(home / ".codebuddy/projects/p" / f"{name}.jsonl", records)


KIMI_HEADER = {"type": "metadata", "protocol_version": "1.5"}


def kimi_prompt(text, **extra):
    about = {"agentId": "main", "origin": {"kind": "user"}, "time": MILLISECONDS}
    return {"type": "turn.prompt", "input": [{"type": "text", "text": text}], **about} | extra


def kimi(home, name, said, cwd=None):
    session = home / ".kimi-code/sessions/wd_p" / name
    document(session / "state.json", {"id": name, "cwd": cwd and str(cwd)})
    event = {"type": "content.part", "part": {"type": "text", "text": ANSWER}}
    answer = {"type": "context.append_loop_event", "agentId": "main", "event": event}
    records = [KIMI_HEADER]
    for key, text in numbered(name, said):
        records += [kimi_prompt(text, promptId=key), answer]
    return jsonl(session / "agents/main/wire.jsonl", records)


AGENT_OF = {
    claude: "claude-code",
    **dict.fromkeys((codex, codex_legacy, codex_compressed), "codex"),
    **dict.fromkeys((gemini, gemini_document), "gemini"),
    **dict.fromkeys((cursor, cursor_text, cursor_editor), "cursor"),
    **dict.fromkeys((opencode_1, opencode_2), "opencode"),
    **dict.fromkeys((copilot, vscode, vscode_document), "copilot"),
    qwen: "qwen-code",
    codebuddy: "codebuddy",
    kimi: "kimi-code",
    **dict.fromkeys((chatgpt, chatgpt_zipped), "chatgpt"),
}
