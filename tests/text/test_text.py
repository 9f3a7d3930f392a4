import pytest

from cyberbrain import InputError
from cyberbrain.text.charset import decode
from cyberbrain.text.display import one_line, visible
from cyberbrain.text.terms import terms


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
        ("Déjà vu — “naïve” Größe", "cp1252"),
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
    ],
)
def test_usual_encodings_are_recognised(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_another_encoding_is_refused_rather_than_garbled():
    with pytest.raises(InputError, match="encoding"):
        decode("Всегда запускай тесты перед коммитом".encode("cp1251"))


def test_damaged_utf8_is_refused_rather_than_garbled():
    with pytest.raises(InputError, match="UTF-8"):
        decode("先备份再迁移然后验证".encode()[:-1])


def test_hidden_characters_are_spelled_out():
    assert (
        visible("a\x1b[2Jb\u202ec\u200bd\re\U000e0041") == r"a\x1b[2Jb\u202ec\u200bd\re\U000e0041"
    )
    assert visible("权限 👩‍💻\n\tok") == "权限 👩‍💻\n\tok"
    assert one_line("a\n\u2028b") == "a b"


def test_one_stray_nul_does_not_turn_a_file_into_utf16():
    with pytest.raises(InputError):
        decode(b"Ask for access first.\0\n\nIt is slow.\n")
