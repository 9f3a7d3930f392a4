import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyberbrain.text.shell import cue_matches, simple_commands

CUE = "git push --force"


@pytest.mark.parametrize(
    "line",
    [
        "git push --force",
        "git -C ../portal push origin main --force 2>&1 | tail -3",
        "make test && git push --force; echo done",
        "cd x\r\ngit push \\\r\n  --force",
        "GIT_TRACE=1 NAME='a b' sudo -u deploy /usr/bin/git push --force",
        r"& 'C:\Program Files\Git\git.exe' push --force",
        "timeout -k 5 1.5m nice -n 10 git push --force",
        "if true; then git push --force; fi",
        "echo $(git push --force) >log",
        "cat <<'EOF' > notes.txt\nit's text\nEOF\ngit push --force",
        'git commit -m "$(cat <<\'EOF\'\nSay "hi\nEOF\n)" && git push --force',
    ],
)
def test_a_cue_matches_a_simple_command_anywhere_in_the_line(line):
    assert cue_matches(CUE, simple_commands(line))


@pytest.mark.parametrize(
    "line",
    [
        "git push",
        "git push --force-with-lease",
        "git --force push",
        "git push; rm --force x",
        "echo git push --force",
        "git commit -m 'then git push --force'",
        'git log --grep "push" --force',
        "cat <<-EOF\ngit push --force\n\tEOF",
        "cat <<EOF\nnever closed\ngit push --force",
        "ls # git push --force",
        "echo 'never closed; git push --force",
        "",
    ],
)
def test_other_commands_and_quoted_text_do_not_match(line):
    assert not cue_matches(CUE, simple_commands(line))


def test_an_option_matches_with_or_without_an_equals_sign():
    assert cue_matches("go test -tags=e2e", simple_commands("go test -v -tags e2e ./..."))
    assert cue_matches("go test -tags e2e", simple_commands("go test -tags=e2e"))


@given(st.text(alphabet="a -=;&|()`<>'\"\\\n#$E"))
def test_any_line_can_be_read(line):
    assert all(simple_commands(line))
