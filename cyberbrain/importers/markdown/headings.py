"""What headings and labels mean for the rules below them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cyberbrain.domain.origin import OTHER_HEADING, SUBHEADING
from cyberbrain.text.display import shorten
from cyberbrain.text.terms import words

_MAX_SHOWN = 60
# Under more headings than this, a rule is a general one.
_MAX_ANCHORS = 3
_FORBIDS = (
    r"\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited|banned|deprecated|bad|wrong"
    r"|anti-?patterns?|mistakes|disallowed|discouraged|restricted|off[- ]limits|out of scope"
    r"|no-?nos?|no-go|non-?goals|red (?:lines?|flags)|(?:deny|block|black) ?list|dangerous"
    r"|unsupported|incorrect|(?:must|should|can)n?['’]t|cannot|gotchas|footguns|code smells"
    # "Pitfalls" alone heads a section of our own export, whose bullets are whole statements.
    r"|(?<=\w )pitfalls|ask(?:ing)? (?:\w+ )?first|(?:requir|need)\w* (?:\S+ ){0,2}"
    r"(?:approval|confirmation|permission|sign-?off))\b"
    r"|不要|禁止|避免|严禁|不得|不允许|不准|不许|不可(?![变用])|不能|不应|不该|不推荐|不建议|不做"
    r"|[请切]勿|禁用|禁忌|红线|雷区|黑名单|反模式|反例|误区|陷阱|废弃|弃用|高危|危险"
    r"|常见错误|错误的?(?:做法|示[例范]|写法|用法)|需要?.{0,4}(?:确认|审批|批准|同意)|❌|🚫|⛔"
)
_FORBIDDING = re.compile(_FORBIDS, re.IGNORECASE)
_GOVERNING = re.compile(rf"{_FORBIDS}|\b(?:when|if|unless|before|after)\b", re.IGNORECASE)
_BOTH_WAYS = re.compile(r"(?i)\bdo['’]?s?\s*(?:and|&|/)\s*do")
# Words that name no subject; and those that name none in a file's title.
_GENERIC = re.compile(
    r"(?i)\b(?:about|me|my|our|the|for|and|personal|global|general|project|repo(?:sitory)?|added"
    r"|rules?|instructions?|guide(?:lines)?|guidance|preferences|notes|memories|please"
    r"|follow(?:ing)?|these)\b|关于|我的?|个人|全局|通用|项目|规则|说明|指南|偏好|请?遵[守循]|以下"
)
_ABOUT_THE_FILE = re.compile(
    r"(?i)\b(?:user|ai|agents?|assistant|claude(?: code)?|codex|gemini|cursor|github|copilot|qwen"
    r"|md|memory|context|config(?:uration)?|settings)\b"
)
_RULES = re.compile(
    r"(?i)\b(?:rules?|guidelines?|principles?|conventions?|standards?|practices|preferences"
    r"|style|constraints?)\b|规则|规范|原则|约定|准则|注意|风格"
)
_ANY_WORK = re.compile(
    r"(?i)\b(?:code|coding|development|core|key|golden|hard|basic|best|critical|important|working"
    r"|communication|language|behaviou?r|agents?|ai)\b|代码|编码|开发|核心|基本|重要|工作|沟通|语言|事项"
)
_REFERENCE = re.compile(
    r"(?i)\b(?:overview|architecture|structure|layout|stack|components|modules|packages|features"
    r"|endpoints|routes|schema|commands|scripts|director(?:y|ies)|files|dependencies|references?"
    r"|resources|links|glossary|concepts|variables)\W*$"
    r"|(?:概[览述]|简介|架构|结构|目录|技术栈|模块|命令|接口|参考)\W*$"
)
_PROCEDURE = re.compile(
    r"(?i)\b(?:steps?|procedure|runbook|playbook|how to|in (?:this )?order)\b|步骤|流程|依次"
)
_NUMBERING = re.compile(
    r"^(?:\d+(?:\.\d+)*(?:[)、．）]|\.(?![0-9a-z]))|[一二三四五六七八九十]+[、.．]"
    r"|[(（][\d一二三四五六七八九十]+[)）]|第[\d一二三四五六七八九十]+(?:[章节条]|部分)[\s:：、])\s*"
)
_DECORATION = re.compile(r"^[^\w.`(\[\"'（]+|[^\w+#`)\]\"'）]+$")


def governs(label: str) -> bool:
    """Whether the items below these words would mean something else without them."""
    return bool(_GOVERNING.search(label)) and not _BOTH_WAYS.search(label)


def forbids(label: str) -> bool:
    return bool(_FORBIDDING.search(label))


def names_rules(label: str) -> bool:
    return bool(_RULES.search(label))


def names_general_rules(label: str) -> bool:
    """Whether it announces rules for all work, as "Code style" does and "API style" does not."""
    return is_generic(_RULES.sub(" ", _ANY_WORK.sub(" ", label))) or forbids(label)


def names_reference(label: str) -> bool:
    """Whether it announces material to look things up in, as "Project structure" does."""
    return bool(_REFERENCE.search(label)) and not names_rules(label)


def names_procedure(label: str) -> bool:
    return bool(_PROCEDURE.search(label)) and not names_rules(label)


def governing(headings: Sequence[str]) -> str:
    """Return the headings from the first one that governs, joined as in `Never: Database`."""
    for depth, heading in enumerate(headings):
        # A title such as "Read before you start" sets no condition for all its sections.
        is_title = depth == 0 and len(headings) > 1
        if governs(heading) and (not is_title or forbids(heading)):
            below = (unnumbered(below).rstrip(":： ") for below in headings[depth:])
            return ": ".join(filter(None, below))
    return ""


def is_generic(heading: str, project: str = "") -> bool:
    """Whether it says no more than "My rules" or the project's name."""
    return set(words(_GENERIC.sub(" ", heading).lower())) <= set(words(project.lower()))


def is_mere_title(heading: str, project: str) -> bool:
    """Whether it says no more than "Claude's rules" or the project's name."""
    return is_generic(_ABOUT_THE_FILE.sub(" ", heading), project)


def unnumbered(label: str) -> str:
    return _NUMBERING.sub("", label) or label


def as_anchor(labels: Sequence[str]) -> str:
    """Join the headings above a rule, as its origin records them and agents are shown them."""
    telling = (unnumbered(label) for label in labels if not is_generic(label))
    return SUBHEADING.join(shorten(label.rstrip(":： "), _MAX_SHOWN) for label in telling)


def either_anchor(kept: str, other: str) -> str:
    """Join the anchors of two copies of a rule, so that it does not seem limited to the first."""
    anchors = dict.fromkeys([*kept.split(OTHER_HEADING), other])
    if not all(anchors) or len(anchors) > _MAX_ANCHORS:
        return ""
    return OTHER_HEADING.join(anchors)


def as_tag(label: str) -> str:
    return _DECORATION.sub("", unnumbered(_DECORATION.sub("", label[:200]))).lower()
