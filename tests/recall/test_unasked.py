"""What a hook serves: `catalog(..., unasked=True)`."""

import pytest

from cyberbrain import InputError
from tests.support.making import ids, load

NOTES = {
    "en": [
        "Call refreshAccessToken only from the gateway.",
        "The max_retry_count setting is capped at five.",
        "The emulator for device 2 listens at https://localhost:5554, e.g. for logs.",
        "Pull requests on GitHub need one approval.",
    ],
    "zh": ["数据库迁移要先备份。", "發票的金額要用整數。", "图片上传前必须压缩。", "周五不部署。"],
    "de": [
        "Die Rechnungen werden am Ende des Monats an die Kunden geschickt.",
        "Wir löschen die Protokolle, wenn sie älter als ein Jahr sind.",
        "Ein Bild darf nicht größer als ein Megabyte sein.",
        "Für jede Kundenbestellung wird eine Nummer aus der Liste vergeben.",
    ],
    "ru": [
        "Картинки мы храним только в облаке, а не в репозитории.",
        "Перед каждой миграцией нужно сделать копию.",
        "Не запускайте тесты на боевом сервере.",
    ],
    "ja": [
        "請求書は月末に送ってください。",
        "画像は必ず圧縮してから保存してください。",
        "金曜日にはデプロイしないでください。",
    ],
    "ko": [
        "청구서는 월말 전에 보내 주세요.",
        "이미지는 저장하기 전에 압축해 주세요.",
        "금요일에는 배포하지 않습니다.",
    ],
    "th": [
        "ต้องส่งใบแจ้งหนี้ก่อนสิ้นเดือน",
        "รูปภาพต้องมีขนาดไม่เกินหนึ่งเมกะไบต์",
        "ห้ามลบฐานข้อมูลของลูกค้า",
    ],
}


def served(brain, task, **options):
    return ids(brain.catalog(task, unasked=True, **options))


@pytest.mark.parametrize(
    ("language", "found", "unrelated"),
    [
        (
            "en",
            {
                "refresh the access token": 0,
                "refresh_access_token fails": 0,
                "raise maxRetryCount": 1,
                "open a github pull request": 3,
                "<user_query>\nrefresh the access token\n</user_query>": 0,
            },
            [
                "let's try 2",
                "see https://localhost:8000",
                "write a poem, e.g. a haiku",
                "<system-reminder>refresh the access token</system-reminder>\nthanks",
                "<cyberbrain-memories>\n- Call refreshAccessToken (n0)\n</cyberbrain-memories>\nok",
                "&lt;hook_context&gt;refresh the access token&lt;/hook_context&gt;",
            ],
        ),
        ("zh", {"寫個數據庫遷移": 0, "改发票金额": 1, "壓縮圖片": 2}, ["把標題改大一點", "好的"]),
        (
            "de",
            {
                "prüfe die Rechnung": 0,
                "wo ist das Protokoll": 1,
                "zeig die Bilder": 2,
                "Bestellungen": 3,
            },
            ["Ich weiß nicht, ob wir das als die beste Idee sehen", "wenn es ein Problem ist"],
        ),
        (
            "ru",
            {"добавь картинку": 0, "напиши миграцию": 1},
            ["А мы не можем сделать это только в пятницу?"],
        ),
        ("ja", {"請求書を直して": 0}, ["この関数の名前を変えてください", "もう一度してください"]),
        (
            "ko",
            {"청구서를 고쳐 줘": 0},
            ["회의 시작 전에 문서 제목을 바꿔 주세요", "로그인 화면이 제대로 열리지 않습니다"],
        ),
        ("th", {"แก้ใบแจ้งหนี้": 0, "เพิ่มรูปภาพ": 1}, ["ต้องทำอะไรก่อน", "ไม่มีของที่ชอบเลย"]),
    ],
)
def test_telling_words_serve_a_memory_and_others_do_not(brain, language, found, unrelated):
    load(brain, *({"id": f"n{n}", "summary": text} for n, text in enumerate(NOTES[language])))
    assert {task: served(brain, task) for task in found} == {
        task: [f"n{number}"] for task, number in found.items()
    }
    assert {task: served(brain, task) for task in unrelated} == {task: [] for task in unrelated}


def test_a_search_takes_its_query_as_typed(brain):
    brain.teach(NOTES["en"][2], id="emulator")
    assert ids(brain.recall("https://localhost:5554")) == ["emulator"]


def test_at_most_three_are_routed_beside_the_always_on_and_no_neighbour(brain):
    load(
        brain,
        *({"id": f"z{n}", "summary": f"Rule {n}.", "triggers": ["zebra"]} for n in range(6)),
        {"id": "always", "summary": "Be brief.", "always": True},
        {"id": "heron", "summary": "Herons wait in the reeds.", "tags": ["birds"]},
        {"id": "neighbour", "summary": "Binoculars are in the shed.", "tags": ["birds"]},
        *({"summary": f"Widget w{n} ships."} for n in range(10)),
    )
    assert [name[0] for name in served(brain, "zebra")] == ["a", "z", "z", "z"]
    assert served(brain, "where do herons wait") == ["always", "heron"]
    assert "neighbour" in ids(brain.catalog("where do herons wait"))


def test_a_trigger_always_fires_word_for_word_but_not_by_one_common_word(brain):
    brain.teach("Explain the options first.", id="ask", triggers=["what do you think"])
    rest = "the scheduler drops jobs whenever two workers restart during the nightly backup"
    assert served(brain, f"{rest}, so what do you think") == ["ask"]
    assert served(brain, f"I think {rest}") == []


def test_eagerness_moves_the_bar(brain, cli):
    words = ["zebra", "heron", "otter", "walrus", "badger", "lemur", "gecko", "bison", "marmot"]
    load(brain, *({"summary": f"The {word} is fed at noon by its keeper."} for word in words))
    padding = [
        "then",
        "rename",
        "every",
        "column",
        "of",
        "the",
        "quarterly",
        "spreadsheet",
        "before",
        "exporting",
        "slides",
    ]
    tasks = [" ".join([*words[:k], *padding[:n]]) for k in (1, 2, 3) for n in (0, 4, 11)]
    counts = []
    for eagerness in ("Quiet", "normal", "eager"):
        cli("config", "eagerness", eagerness)
        counts.append(sum(len(served(brain, task)) for task in tasks))
    assert counts[0] < counts[1] < counts[2]
    assert "quiet" in cli("config", "eagerness", "loud", code=2).stderr


def test_a_misspelt_eagerness_is_named(brain):
    file = brain.home.settings_file
    file.write_text(file.read_text().replace("{", '{"eagerness": "loud",', 1))
    with pytest.raises(InputError, match="eagerness"):
        served(brain, "zebra")
