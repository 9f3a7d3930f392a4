"""Classifies the words between a label and a value by how firmly they tie the two."""

from __future__ import annotations

from typing import Literal

from cyberbrain.secrets.patterns import pattern

# literal: `password = "x"` or `PASSWORD=x`. stated: `password: x` or `the password for CI is x`.
# adjacent: `password x`. near: merely later in the same sentence.
Link = Literal["literal", "stated", "adjacent", "near"]

# After one of these the sentence is about something else than the secret itself.
_OTHER_SUBJECT = r"""(?x) (?<![a-z]) (?:
    commits?|sha\d*|md5|hash(?:e[sd])?|digest|checksum|fingerprint|thumbprint|revision|etag|u?u?ids?
  | identifier|arn|names?|named|called|label|prefix|length|type|format|algorithm|policy|file|path
  | url|uri|endpoint|address|contract|field|ref|branch|ticket|version|public|trace|request|build
  | limit|count|budget|usage|window
  ) (?![a-z]) | 提交|哈希|摘要|指纹|校验|编号|名称|名字|前缀|长度|类型|格式|算法|策略|文件|路径|地址
  | 字段|分支|工单|版本|公钥|变量"""
_MARKS = " \t\r\n\"'`*()[]（）"
_OPERATOR = r"(?:[:=|>→]|:=|=>|->|--?|—|–|\"? ?value[\"']? ?[:=]|: ?(?:str|string) ?=|: ?[|>]-?)"
_STAGE = r"(?:[-_.]?(?:prod(?:uction)?|dev|staging|test|admin|root|value|base|data|new|old|\d+))*+"
_COPULA = r"(?:\b(?:is|was|are|be|been|becomes?|became|remains|equals|ist|est?)|'s|[:=→—]|->| -)"
_ADVERBS = r"(?: (?:now|still|just|simply|always|currently|actually|probably|literally|usually))*"
# What follows a label that heads its phrase, as in "password for" but not "password manager".
_HEAD = r"""(?x) (?: \ ?[(（] | 's | \ (?: for|of|on|to|in|at|from|is|was|are|has|have|had|will
    |should|must|got|gets|we|i|you|they|that|which|used|here|there|now|today|remains|became|becomes
    |stays|changed?|set|updated|rotated|defaults?|value|ist|es|est|reset(?=\ to) )\b )"""
# In "the password for the build server is", the subject is still the password.
_WHOSE = r"s? (?:for|on|of|to|at)(?: (?!is |was |and )[\w.-]{1,30}){1,5}(?: is| was|:| [—–=-])"
_CHANGE = r"\b(?:chang|set|reset|updat|rotat|switch|default|initiali[sz])"
_CHINESE = r"[^\0-\x7f，；。]"
_CHINESE_STATEMENT = rf"(?:{_CHINESE}|[ a-z]){{0,14}}(?:[是为為成用填は:=]|输入|改|如下)了?:?"
_CHINESE_ELSEWHERE = (
    r"加密|管理|保存|存[放储在]|放在|见|规则|页|接口|学|过期|有效|错|登录|认证|服务|模块|库"
)


def link_of(before: str, gap: str) -> Link | None:
    """How `gap` ties a value to the label that `before` leads up to. Both are in lower case.

    None means that the value belongs to something else. `literal` is for the caller to judge.
    """
    bare = gap.strip(_MARKS)
    if not bare:
        return "adjacent"
    if pattern(rf"{_STAGE}[\s\"'`*\])]*{_OPERATOR}").fullmatch(bare):
        return "stated"
    if pattern(_OTHER_SUBJECT).search(gap):
        if pattern(_WHOSE).fullmatch(gap.rstrip(_MARKS)):
            return "near"
        return None
    phrase = gap.rstrip(_MARKS).replace("*", "").replace("`", "")
    if _states_in_english(before, phrase) or _states_in_chinese(phrase):
        return "stated"
    return "near"


def is_operator(gap: str) -> bool:
    """Whether the gap is an assignment or a copula, with no qualifying words."""
    source = rf"{_STAGE}[\s\"'`*\]]*(?:{_OPERATOR}|is:?|是|为)"
    return pattern(source).fullmatch(gap.strip(_MARKS)) is not None


def _states_in_english(before: str, phrase: str) -> bool:
    if pattern(r"\b(?:it is|it's|new one is)(?: now)?$").search(phrase):
        return True
    if not pattern(_HEAD).match(phrase) or pattern(r"[,;，；]| (?:and|but) ").search(phrase):
        return False
    if pattern(r" (?:in|at|under|see|by)\b.*:$").search(phrase) and " is " in phrase:
        return False
    if phrase.endswith((" to", " as")):
        return pattern(_CHANGE).search(before + phrase) is not None
    return pattern(rf"{_COPULA}{_ADVERBS}$").search(phrase) is not None


def _states_in_chinese(phrase: str) -> bool:
    if phrase.isascii():
        return False
    phrase = pattern(r"[（(][^（()）]*[）)]").sub("", phrase).strip()
    if pattern(r"(?:现在|新的|目前)(?:是|为|改成了?)$").search(phrase):
        return True
    stated = pattern(_CHINESE_STATEMENT).fullmatch(phrase)
    return stated is not None and not pattern(_CHINESE_ELSEWHERE).search(phrase)
