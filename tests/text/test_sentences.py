from cyberbrain.text.markdown import without_fences
from cyberbrain.text.sentences import split_sentences


def test_written_sentences_end_only_before_a_capital():
    assert split_sentences("Use a linter, e.g. Ruff. Pin v1. x too. 先备份。再升级") == [
        "Use a linter, e.g. Ruff.",
        "Pin v1. x too.",
        "先备份。",
        "再升级",
    ]


def test_informal_sentences_may_start_small():
    assert split_sentences("no. use uv！！ok", informal=True) == ["no.", "use uv！！", "ok"]


def test_a_fence_ends_only_at_one_as_long_and_may_be_in_a_list():
    text = "a\n````\n```\nb\n````\n- c\n  ~~~\n  d\n  ~~~"

    assert without_fences(text).split() == ["a", "-", "c"]
