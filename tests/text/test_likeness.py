import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cyberbrain.text.likeness import relation, similarity

DUPLICATES = [
    ("Use pnpm.", "use  PNPM"),
    ("Never push directly to main.", "Direct pushes to main are not allowed."),
    ("Prefers short answers without emoji.", "Keep replies brief and don't use emoji."),
    ("Sessions expire after one hour.", "A session times out after 60 minutes."),
    ("Use pytest, not unittest.", "Write tests with pytest instead of unittest."),
    ("Never deploy without a rollback plan.", "Every deploy needs a rollback plan."),
    ("Functions should stay under 40 lines.", "Don't let a function exceed 40 lines."),
    ("Run lint before tests.", "Run tests after lint."),
    ("Has an aversion to crowded gyms.", "Does not like crowded gyms."),
    ("Stay away from wildcard imports.", "Never use wildcard imports."),
    ("I'd rather not drive at night.", "I avoid driving at night."),
    ("Not a big fan of podcasts.", "Dislikes podcasts."),
    ("用户反感弹窗广告。", "用户不喜欢弹窗广告。"),
    ("周会在每周三下午三点。", "每周三 15:00 开周会。"),
    ("日志保留30天。", "日志的保存期限是三十天。"),
    ("不要直接推送到 main 分支。", "禁止往 main 分支直接 push。"),
    ("Logs are retained for 30 days.", "日志保留三十天。"),
]
CONFLICTS = [
    ("Never push directly to main.", "Pushing directly to main is fine."),
    ("Telemetry is enabled by default.", "Telemetry is off by default."),
    ("Prefers short answers.", "Prefers long, detailed answers."),
    ("Logs are kept for 30 days.", "Logs are kept for 90 days."),
    ("Sessions expire after one hour.", "Sessions expire after one day."),
    ("Uploads are limited to 5 MB.", "Uploads are limited to 5 GB."),
    ("Install packages with pnpm.", "Install packages with yarn."),
    ("The API docs are at https://a.test/api.", "The API docs have moved to https://b.test/api."),
    ("Grant roles with the qa-admin account.", "Granting roles needs the ops-root account."),
    ("Prefer composition to inheritance.", "Prefer inheritance to composition."),
    ("Run lint before tests.", "Run tests before lint."),
    ("CI runs on GitHub Actions.", "We moved CI from GitHub Actions to Buildkite."),
    ("Refrain from rebasing shared branches.", "Rebase shared branches."),
    ("I'd rather call than text.", "I'd rather text than call."),
    ("Fond of jazz concerts.", "Loathes jazz concerts."),
    ("构建用 make 不用 bazel。", "构建用 bazel 不用 make。"),
    ("周五可以发版。", "周五禁止发版。"),
    ("缩进用两个空格。", "缩进使用四个空格。"),
    ("消息队列用 Kafka。", "消息队列已经换成 RabbitMQ。"),
    ("用户住在杭州。", "用户现在住在苏州。"),
    ("Use tabs.", "Use spaces."),
    ("The backend is written in Go.", "The backend is written in Rust."),
    ("The team uses Jira.", "The team uses Linear."),
    ("Retry 3 times on failure.", "Retry five times on failure."),
    ("The gateway returns 502 on timeout.", "The gateway returns 504 on timeout."),
    ("Retry uploads 3 times if the network fails.", "Retry uploads 5 times if the network fails."),
    ("重试3次后才报警。", "重试5次后才报警。"),
    ("The freezer alarms at -5 degrees.", "The freezer alarms at 5 degrees."),
    ("The staging database is read-only for agents.", "Agents may write to the staging database."),
    ("集成测试要用真实数据库。", "集成测试里的数据库一律 mock 掉。"),
    ("Always use pnpm.", "Use Yarn."),
    ("The project uses React.", "The project uses Vue."),
    ("The project uses Python 3.11.", "The project uses Python 3.12."),
    ("Sessions are stored in Redis.", "Sessions are stored in Postgres."),
]
BOTH_CAN_HOLD = [
    ("Service 12 listens on port 80.", "Service 13 listens on port 80."),
    ("Service 12 listens on port 12.", "Service 13 listens on port 12."),
    ("Service 12 listens on port 80.", "Service 80 listens on port 12."),
    ("Service A listens on port 80.", "Service B listens on port 80."),
    ("service a listens on port 80", "service b listens on port 80"),
    ("Host web-01 is in rack 4.", "Host web-02 is in rack 4."),
    ("Alice enjoys long walks by the sea.", "Long walks by the sea are what Carol enjoys."),
    ("The alpha service listens on port 80.", "Port 80 is used by the beta service."),
    ("服务12监听80端口。", "服务13监听80端口。"),
    ("The staging database runs on port 5433.", "The production database runs on port 5432."),
    ("Use ruff for linting.", "Use ruff for formatting."),
    ("Dana is allergic to peanuts.", "Dana's son is allergic to peanuts."),
    ("Alice reports to Bob.", "Bob reports to Alice."),
    ("The user lives in Lisbon.", "The user works in Lisbon."),
    ("Keep at least 2 replicas.", "Keep at most 2 replicas."),
    ("Contractors can view the roadmap.", "Contractors cannot edit the roadmap."),
    ("Don't deploy with Jenkins.", "Don't deploy with Ansible."),
    ("图片上传不能超过5MB。", "视频上传不能超过500MB。"),
    ("The user is allergic to peanuts.", "The user is allergic to shellfish."),
    ("Staging roles are granted at https://sso.a.test", "Granting staging roles needs qa-admin."),
    ("The Grafana board is at https://g.a.test.", "Open the Grafana board with the ops-1 account."),
    ("Staging roles are granted in Okta.", "Granting staging roles needs the qa-admin account."),
    ("预发环境的角色在 https://sso.a.test 配置。", "预发环境配置角色要用 qa-admin 账号。"),
    ("Squash commits when merging a PR.", "Use a merge commit when merging a PR."),
    ("Postgres 15 needs the old driver.", "Postgres 16 needs the old driver."),
    ("I speak French.", "I speak Spanish."),
    ("The project uses React.", "The project uses Postgres."),
    ("项目使用 React。", "项目使用 Postgres。"),
]
UNRELATED = [
    ("Use pnpm for the frontend.", "Dana is allergic to peanuts."),
    ("日志保留30天。", "出差优先坐高铁。"),
    ("Сервер работает ночью.", "Отчёт нужен вечером."),
    ("", "Use pnpm."),
    ("Use uv.", "Use pnpm."),
    ("Never use npm.", "Use pnpm."),
]


@pytest.mark.parametrize(
    ("pairs", "expected"),
    [
        (DUPLICATES, "duplicate"),
        (CONFLICTS, "conflict"),
        (BOTH_CAN_HOLD, "related"),
        (UNRELATED, None),
    ],
    ids=["reworded", "another-value-or-a-denial", "another-subject", "nothing-shared"],
)
def test_which_words_differ_decides_the_relation(pairs, expected):
    assert [(a, b, relation(a, b)) for a, b in pairs if relation(a, b) != expected] == []


def test_similarity_grows_with_shared_wording():
    sentence = "Deploy the billing service on Tuesdays."
    assert similarity(sentence, "Deploying billing services on Tuesday") == 1
    assert similarity(sentence, "Deploy the search service on Tuesdays.") == 3 / 5
    assert similarity(sentence, "日志保留30天。") == 0


WORDS = sorted({word for pair in CONFLICTS + BOTH_CAN_HOLD for word in " ".join(pair).split()})
SENTENCES = st.lists(st.sampled_from(WORDS) | st.text(max_size=3), max_size=6).map(" ".join)


@settings(max_examples=300, deadline=None, database=None, derandomize=True)
@given(SENTENCES, SENTENCES, SENTENCES)
def test_any_text_compares_alike_in_either_order(opening, one, other):
    a, b = f"{opening} {one}", f"{opening} {other}"
    assert relation(a, b) == relation(b, a)
    assert 0 <= similarity(a, b) == similarity(b, a) <= 1
    assert (relation(a, a), similarity(a, a)) == ("duplicate", 1)


def test_a_light_word_in_the_place_of_another_names_something_else():
    assert relation("Never edit generated files.", "Never edit migration files.") == "related"


def test_swapped_roles_are_no_duplicate():
    assert (
        relation("Copy data from prod to staging.", "Copy data from staging to prod.") == "related"
    )
