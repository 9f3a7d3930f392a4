import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cyberbrain import InputError
from cyberbrain.text.charset import decode, decode_expecting_utf8
from cyberbrain.text.display import one_line, visible
from cyberbrain.text.terms import terms

MIXED_LANGUAGES = pytest.mark.xfail(strict=True, reason="chardet needs a few words of one language")


def test_terms_are_stems_characters_and_bigrams():
    assert terms("Granting the roles") == ["grant", "role"]
    assert terms("配权限") == ["配", "权", "限", "配权", "权限"]
    assert "sso" in terms("在SSO里切换")
    assert terms("ＳＳＯ Café") == terms("sso cafe")
    assert len(set(terms("C C++ C#"))) == 3


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("先备份，再迁移。", "gbk"),
        ("Use 好 names", "gbk"),
        ("Clear the 仓库 before each release.", "gbk"),
        ("Run 未知pytest任何 first", "gbk"),
        ("utiliser la stratégie de mise à jour par fusion", "cp1252"),
        pytest.param("Déjà vu — “naïve” Größe", "cp1252", marks=MIXED_LANGUAGES),
        ("Use 好的命名 for tests", "gbk"),
        ("Exécuter les tests — c’est déjà “prévu”", "cp1252"),
        ("Größe", "cp1252"),
        ("“I’m sure,” she said — it’s Ana’s. INFORMAÇÃO", "cp1252"),
        ("# 規則\n- 提交前執行測試\n- 回覆使用中文\n", "big5"),
        ("# 規則\n- 提交前執行測試\n- 回覆使用中文\n", "gbk"),
        ("# ルール\n- コミット前にテストを実行する\n", "shift_jis"),
        ("コミット前にテストを実行する", "euc-jp"),
        ("Run テスト first", "shift_jis"),
        ("커밋하기 전에 테스트를 실행하고 한국어로 답변하세요", "euc-kr"),
        ("部署 deploy", "utf-16-le"),
        ("部署", "utf-32"),
        ("Всегда запускай тесты перед коммитом", "cp1251"),
        ("Zawsze używaj uv i nie wysyłaj zmian bez testów.", "cp1250"),
        ("Değişiklikleri göndermeden önce testleri çalıştır.", "cp1254"),
    ],
)
def test_usual_encodings_are_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("decoder", [decode, decode_expecting_utf8])
@given(st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0\ufeff")))
@example("BM25 ranks them")
@example("Red is \x1b[31m, and \x1b$B switches \x1b(B")
@example("~{<:Ky2;S{#,~} and +ZeVnLIqe-")
@example('<meta charset="gbk"> 配权限')
@example('<meta charset="utf-16"> comes first.')
@example('<?xml version="1.0" encoding="utf-16-le"?> ')
@settings(deadline=None)
def test_any_utf8_text_is_read_as_it_is(decoder, text):
    assert decoder(text.encode()) == text


def test_the_end_of_a_long_file_counts():
    text = "Plain words. " * 30_000 + "先备份，再迁移。"
    assert decode(text.encode()) == text


@pytest.mark.parametrize("lost", [1, 2, 4, 5])
def test_utf8_that_stops_within_a_character_is_refused(lost):
    with pytest.raises(InputError, match="UTF-8"):
        decode("先备份再迁移然后验证".encode()[:-lost])


@pytest.mark.parametrize("stray", [b"\xe9", b"\x92", b"\xa0", b"\xb7"])
@pytest.mark.parametrize(
    "text",
    ["先备份再迁移，然后验证。", "Use the café’s account — it’s free.", "Всегда запускай тесты"],
)
def test_utf8_with_a_stray_byte_anywhere_is_refused(text, stray):
    for position in range(len(text) + 1):
        with pytest.raises(InputError, match="save it as UTF-8"):
            decode(text[:position].encode() + stray + text[position:].encode())


def test_hidden_characters_are_spelled_out():
    assert (
        visible("a\x1b[2Jb\u202ec\u200bd\re\U000e0041") == r"a\x1b[2Jb\u202ec\u200bd\re\U000e0041"
    )
    assert visible("权限 👩‍💻\n\tok") == "权限 👩‍💻\n\tok"
    assert one_line("a\n\u2028b") == "a b"


def test_one_stray_nul_does_not_turn_a_file_into_utf16():
    with pytest.raises(InputError):
        decode(b"Ask for access first.\0\n\nIt is slow.\n")
