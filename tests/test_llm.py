import json
import os
import time
from pathlib import Path

import pytest

from cyberbrain.errors import InputError, SecretError
from cyberbrain.llm import Model, ModelError, configured_model, draw_lessons, required_model
from cyberbrain.settings import Settings
from cyberbrain.text.literals import is_grounded, literals_in
from tests.support.making import token
from tests.support.model_server import SILENCE, TRICKLE, Raw, command, serving

BUSY = Raw(429, b'{"error": {"message": "Slow down"}}', [("Retry-After", "0")])
REPORT = "The deploy failed until I ran `make migrate` first. Staging listens on port 8443."


def at(server, **more):
    return Model(Settings(model_url=server.url, **more))


def running(code, **more):
    return Model(Settings(model_command=command(code), **more))


def lessons(reply, text=REPORT):
    with serving(reply) as server:
        return draw_lessons(at(server), text)


def test_there_is_no_model_until_one_is_set(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", token())
    assert configured_model(Settings()) is None
    with pytest.raises(InputError, match="config model-command"):
        required_model(Settings())


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_endpoint_gets_the_prompt_the_name_and_the_key(monkeypatch, ending):
    monkeypatch.setenv("MY_KEY", f"{(key := token())}\n")
    with serving("<think>hm</think>\n你好") as server:
        server.url += ending
        assert at(server, model_name="small", model_key_variable="MY_KEY").ask("问") == "你好"
    body = {"model": "small", "messages": [{"role": "user", "content": "问"}]}
    assert server.received == [("/v1/chat/completions", f"Bearer {key}", body)]


def test_a_local_endpoint_is_not_reached_through_a_proxy(monkeypatch):
    with serving("direct") as server, serving("proxied") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.delenv("no_proxy", raising=False)
        monkeypatch.delenv("NO_PROXY", raising=False)
        assert at(server).ask("hello") == "direct"


def test_a_secret_is_never_sent():
    with serving("ok") as server, pytest.raises(SecretError):
        at(server).ask(f"Use {token()}")
    assert not server.received


def test_a_busy_endpoint_is_tried_three_times():
    with serving(BUSY, BUSY, "at last", BUSY) as server:
        assert at(server).ask("hello") == "at last"
        with pytest.raises(ModelError, match=r"429 \(Slow down\).*later"):
            at(server).ask("hello")
    assert len(server.received) == 6


def test_a_pause_beyond_the_time_out_is_not_waited_for():
    with serving(Raw(429, headers=[("Retry-After", "3600")])) as server, pytest.raises(ModelError):
        at(server).ask("hello")
    assert len(server.received) == 1


@pytest.mark.parametrize("reply", [SILENCE, TRICKLE])
def test_a_slow_endpoint_times_out(reply):
    with serving(reply) as server, pytest.raises(ModelError, match="model-timeout"):
        at(server, model_timeout=0.2).ask("hello")


@pytest.mark.parametrize(
    "body",
    [b"<html>", b"[]", b'{"choices": []}', b"\xff", b"[" * 100_000, b" " * 2_000_000],
    ids=len,
)
def test_a_reply_that_is_no_completion_is_an_error(body):
    with serving(Raw(200, body)) as server, pytest.raises(ModelError):
        at(server).ask("hello")


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(status):
    with serving("ok") as other, serving(Raw(status, headers=[("Location", other.url)])) as server:
        with pytest.raises(ModelError, match="Redirects"):
            at(server).ask("hello")
        assert not other.received


def test_an_error_never_shows_the_key(monkeypatch):
    monkeypatch.setenv("MY_KEY", "plainword")
    with serving(Raw(401, b'{"error": "plainword is wrong"}')) as server:
        with pytest.raises(ModelError, match="is wrong") as failure:
            at(server, model_key_variable="MY_KEY").ask("hello")
        assert "plainword" not in str(failure.value)
        with pytest.raises(ModelError, match="UNSET_KEY holds no key"):
            at(server, model_key_variable="UNSET_KEY").ask("hello")


def test_an_endpoint_that_is_down_says_what_to_check():
    with serving("ok") as server:
        model = at(server)
    with pytest.raises(ModelError, match=r"cannot be reached.*model-url"):
        model.ask("hello")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (Settings(model_url="my-model/v1"), "address cannot be used"),
        (Settings(model_url="http://["), "address cannot be used"),
        (Settings(model_command=["no-such-model-program"]), "was not found"),
        (Settings(model_url="my-model", model_command=command("")), "Both"),
    ],
)
def test_bad_settings_are_explained(settings, message):
    with pytest.raises(ModelError, match=message):
        Model(settings).ask("hello")


def test_a_command_reads_the_prompt_in_an_empty_folder(monkeypatch):
    monkeypatch.delenv("CYBERBRAIN_AUTO_DREAM")
    Path("AGENTS.md").touch()
    model = running("print(prompt.split()[0], os.listdir(), os.environ['CYBERBRAIN_AUTO_DREAM'])")
    assert model.ask("$(你好)") == "$(你好) [] 0"


def test_a_failing_command_is_quoted_but_not_in_its_cause():
    with pytest.raises(ModelError, match=r"status 1 \(429 for my words\)") as failure:
        running("sys.exit('429 for ' + prompt[:8])").ask("my words")
    assert "my words" not in failure.value.cause


def test_a_command_that_never_stops_talking_is_stopped():
    with pytest.raises(ModelError, match="over 1 MB"):
        running("while True: print('x' * 9999); time.sleep(0.001)").ask("hello")


@pytest.mark.skipif(os.name == "nt", reason="needs process groups")
def test_a_slow_command_is_stopped_with_its_children(tmp_path):
    beat = tmp_path / "beat"
    code = f"os.fork()\nwhile True: open({str(beat)!r}, 'a').write('.'); time.sleep(0.01)"
    with pytest.raises(ModelError, match="within 1 s"):
        running(code, model_timeout=1).ask("hello")
    time.sleep(0.1)
    beats = beat.read_text()
    time.sleep(0.1)
    assert beat.read_text() == beats


@pytest.mark.parametrize(
    "reply",
    [
        'Sure!\n```json\n[{"summary": "Staging listens on port 8443."}]\n```\nAnything else?',
        '{"lessons": [{"summary": "Staging listens on port 8443."}]}',
        '[{"summary": "Staging listens on port 8443."}, {"summary": "Run `make',
        '["Staging listens on port 8443.", "staging listens on port 8443", 7, null]',
        "Here you are:\n1. Staging listens on port 8443.",
    ],
)
def test_lessons_are_found_in_chatty_replies(reply):
    assert lessons(reply) == [{"summary": "Staging listens on port 8443."}]


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I cannot help with that.",
        '[{"summary": {"a": 1}}, {}]',
        '{"a":' * 5000,
        "- Bananas are yellow and grow in bunches.",
        "- Staging listens on port 443.",
        "- Staging listens on port 8443 at https://staging.example.com.",
        "- Run `make migrate-all` before the deploy.",
        "- Ask Dana when the staging deploy failed.",
    ],
    ids=lambda reply: reply[:40],
)
def test_nonsense_and_inventions_give_no_lesson(reply):
    assert lessons(reply) == []


def test_a_reply_sets_no_scope_and_bad_fields_are_left_out():
    lesson = {"summary": "Run `make migrate` before a deploy.", "triggers": ["deploy"]}
    reply = lesson | {"tags": "db, deploy", "kind": "tip", "always": True, "projects": ["x"]}
    assert lessons(json.dumps(reply)) == [lesson | {"tags": ["db", "deploy"]}]


def test_long_text_goes_in_pieces_with_its_secrets_masked():
    secret, lines = token(), [f"Step {n} went well." for n in range(900)]
    with serving("- Sign in with [redacted] first.") as server:
        assert draw_lessons(at(server), "\n".join([f"Sign in with {secret} first.", *lines])) == []
    sent = "".join(server.prompts)
    assert len(server.prompts) > 2
    assert secret not in sent
    assert all(line in sent for line in lines)


def test_literals_are_read_as_written():
    text = (
        "See https://a.example/x?y=1, run `make -j4` in src/app, e.g. --force on us-east-1 at 9:30."
    )
    expected = {"https://a.example/x?y=1", "make -j4", "src/app", "--force", "us-east-1", "9:30"}
    assert literals_in(text) == expected
    assert literals_in("端口是8080，见https://a.example/文档") == {"8080", "https://a.example/"}
    assert is_grounded("Run `make test` twice.", "I had to run make test twice.")


def test_a_lesson_may_reverse_what_was_done_but_not_what_was_forbidden():
    ban, order = (f"{word} run `make clean` on the build server." for word in ("Never", "Always"))
    assert lessons(f"- {order}", f"The build broke. {ban}") == []
    assert lessons(f"- {ban}", f"The build broke. {ban}") == [{"summary": ban}]
    assert lessons(f"- {ban}", "I ran `make clean` on the build server. Bad.") == [{"summary": ban}]
