import pytest

from cyberbrain.text.languages import GRAMMAR_TABLE, language_of
from cyberbrain.text.terms import TRADITIONAL_TABLE, terms
from cyberbrain.text.typed_words import own_words
from scripts import build_language_tables


def test_the_tables_are_what_the_libraries_give():
    assert TRADITIONAL_TABLE.read_text("utf-8") == build_language_tables.traditional_table()
    assert GRAMMAR_TABLE.read_text("utf-8") == build_language_tables.grammar_table()


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("refreshAccessToken", ["refresh", "access", "token", "refreshaccesstoken"]),
        ("HTTPServer", ["http", "server", "httpserver"]),
        ("MAX_RETRY", ["max", "retri"]),
        ("URLs", ["url"]),
        ("OAuth", ["oauth"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
    ],
)
def test_names_are_split_into_words_and_words_are_kept_whole(name, expected):
    assert terms(name) == expected


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Nous ne déployons jamais le vendredi, ni pendant les fêtes.", "fr"),
        ("Use die() in bin/os", None),
        ("Run pytest -x", None),
        ("提交前运行 go vet 和 make lint", None),
        ("", None),
    ],
)
def test_a_sentences_language_is_told_by_its_grammar_words(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("prompt", "kept"),
    [
        ("look at https://github.com/acme/portal/pull/12", "look at /acme/portal/pull/12"),
        ("option 2, i.e. v1.2 in a.c or db/1.sql", "option , v1.2 in a.c or db/1.sql"),
        ("[Image #1] why is <b>this</b> red", "why is <b>this</b> red"),
        ("<ide_opened_file>a.py</ide_opened_file><ide_selection>b</ide_selection>fix", "fix"),
        ("make <el-button> blue", "make <el-button> blue"),
        ("fix it\n<system-reminder>cut short", "fix it"),
    ],
)
def test_a_prompt_is_reduced_to_the_persons_words(prompt, kept):
    assert " ".join(own_words(prompt).split()) == kept
