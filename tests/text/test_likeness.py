import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyberbrain.text.likeness import has_same_words, includes, is_same_text, relation, similarity

FLAGS = ("duplicate", "conflict")
DUPLICATES = [
    ("Use pnpm.", "use  PNPM"),
    ("Never deploy without a rollback plan.", "Every deploy needs a rollback plan."),
    ("Use uv instead of pip.", "Always use uv, not pip."),
    ("Rotate the signing keys every quarter.", "Every quarter, signing keys get rotated."),
    ("Follow the existing patterns.", "Follow existing patterns exactly."),
    ("发布之前要更新变更日志。", "变更日志要在发布前更新。"),
]
CONFLICTS = [
    ("Use frozen dataclasses.", "Never use dataclasses."),
    ("Never push directly to main.", "Pushing directly to main is fine."),
    ("Install packages with uv, never pip.", "Install packages with pip, never uv."),
    ("Logs are kept for 30 days.", "Logs are kept for 90 days."),
    ("Indent with 2 spaces.", "Indent with 4 spaces."),
    ("Sessions expire after one hour.", "Sessions expire after one day."),
    ("The freezer alarms at -5 degrees.", "The freezer alarms at 5 degrees."),
    ("Install packages with pnpm.", "Install packages with yarn."),
    ("The API docs are at https://a.test/api.", "The API docs have moved to https://b.test/api."),
    ("The backend is written in Go.", "The backend is written in Rust."),
    ("周五可以发版。", "周五禁止发版。"),
    ("缩进用两个空格。", "缩进使用四个空格。"),
]
BOTH_CAN_HOLD = [
    ("Service 12 listens on port 80.", "Service 13 listens on port 80."),
    ("Service A listens on port 80.", "Service B listens on port 80."),
    ("The staging database runs on port 5433.", "The production database runs on port 5432."),
    ("Use ruff for linting.", "Use ruff for formatting."),
    ("Alice reports to Bob.", "Bob reports to Alice."),
    ("Contractors can view the roadmap.", "Contractors cannot edit the roadmap."),
    ("Don't deploy with Jenkins.", "Don't deploy with Ansible."),
    ("Never edit generated files.", "Never edit migration files."),
    ("Run unit tests: `make unit`", "Run browser tests: `make browser`"),
    ("Prefer uv to pip.", "Use uv, not pip."),
    ("图片上传不能超过5MB。", "视频上传不能超过500MB。"),
    ("日志保留30天。", "日志保留三十天。"),
]
TRANSLATIONS = [
    ("Never run `git push --force` on `main`.", "`main` 上切莫执行 `git push --force`。"),
    ("Keep 2 replicas of `api` in `eu-1`.", "`api` 在 `eu-1` 保留两个副本。"),
    ("`ruff` is not on the PATH, so run `make lint`.", "`ruff` 由 make 管理，请运行 `make lint`。"),
    ("Do not commit `.env` to git.", "`.env` を git に commit しない。"),
    ("Never force push to main.", "Nunca hagas force push a main."),
    ("Never force push to main.", "Niemals force push auf main."),
    ("Never use `any` in TypeScript.", "Избегайте `any` в TypeScript."),
]
UNRELATED = [
    ("Use pnpm for the frontend.", "Dana is allergic to peanuts."),
    ("日志保留30天。", "出差优先坐高铁。"),
    ("Сервер работает ночью.", "Отчёт нужен вечером."),
    ("", "Use pnpm."),
    ("Never use npm.", "Use pnpm."),
]


@pytest.mark.parametrize(
    ("pairs", "allowed"),
    [
        (DUPLICATES, ["duplicate"]),
        (CONFLICTS, ["conflict"]),
        (BOTH_CAN_HOLD, ["related"]),
        (TRANSLATIONS, ["related", None]),
        (UNRELATED, [None]),
    ],
    ids=["reworded", "another-value-or-a-denial", "another-subject", "translated", "unrelated"],
)
def test_which_words_differ_decides_the_relation(pairs, allowed):
    assert [(a, b, relation(a, b)) for a, b in pairs if relation(a, b) not in allowed] == []


def test_similarity_grows_with_shared_wording():
    sentence = "Deploy the billing service on Tuesdays."
    assert similarity(sentence, "Deploying billing services on Tuesday") == 1
    assert similarity(sentence, "Deploy the search service on Tuesdays.") == 3 / 5
    assert similarity(sentence, "日志保留30天。") == 0


def test_equal_text_may_differ_in_case_but_not_in_a_literal():
    assert is_same_text("Use  pnpm.", "use PNPM")
    assert not is_same_text("Chỉ bán vào thứ Hai.", "Chỉ bàn vào thứ Hai.")
    assert not is_same_text("Delete it with -d.", "Delete it with -D.")


def test_a_summary_includes_only_whole_sentences():
    assert includes('Under "Git": Rebase often. Push to main. 周五不发布。', "push to main")
    assert includes("See https://a.test/x — Ask Dana.", "See https://a.test/x")
    assert not includes("Never push to main.", "Push to main.")
    assert not includes("Push to main only on Fridays.", "Push to main.")
    assert not includes("Use Python 3.12.", "Use Python 3.")


examples = settings(max_examples=300, deadline=None, database=None, derandomize=True)
WORDS = sorted({word for pair in CONFLICTS + BOTH_CAN_HOLD for word in " ".join(pair).split()})
SENTENCES = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=6).map(" ".join)


@examples
@given(SENTENCES, SENTENCES, SENTENCES)
def test_any_text_compares_alike_in_either_order(opening, one, other):
    a = f"{opening} {one}"
    b = f"{opening} {other}"
    assert relation(a, b) == relation(b, a)
    assert 0 <= similarity(a, b) == similarity(b, a) <= 1
    assert (relation(a, a), similarity(a, a)) == ("duplicate", 1)


SMALL_WORDS = "may must should can to from before after and or only all some < > May June".split()  # noqa: SIM905
# Made-up words, so that nothing here can lean on a list of English ones.
PHRASES = st.lists(
    st.from_regex(r"[bdgkp][aou][bgkpz][aou]k", fullmatch=True), min_size=1, max_size=5
).map(" ".join)


@examples
@given(
    PHRASES,
    st.lists(st.sampled_from(SMALL_WORDS), min_size=2, max_size=2, unique_by=str.lower),
    PHRASES,
)
def test_another_modal_preposition_or_conjunction_is_never_a_duplicate(start, pair, end):
    a, b = (f"{start} {word} {end}." for word in pair)
    assert relation(a, b) != "duplicate"
    assert not has_same_words(a, b)


@examples
@given(PHRASES, st.sampled_from(["Never", "Do not", "Don't", "Avoid"]))
def test_a_denial_of_anything_is_a_conflict(phrase, denial):
    assert relation(f"{phrase}.", f"{denial} {phrase}.") == "conflict"


@examples
@given(SENTENCES.filter(str.isascii), SENTENCES, st.text("不要禁止使用提交两三个必须", min_size=4))
def test_sentences_in_different_scripts_are_never_flagged(english, shared, chinese):
    shared = shared if shared.isascii() else ""
    assert relation(f"{english} {shared}", f"文{chinese} {shared}") not in FLAGS
