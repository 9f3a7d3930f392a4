"""What the wording of a line shows: an order, a step, a label, or the rest of another line.

The cues are English and Chinese. A wrong guess changes how a file is cut up, and loses no text.
"""

from __future__ import annotations

import re
from collections.abc import Iterable

from cyberbrain.text.sentences import split_sentences
from cyberbrain.text.terms import is_cjk, words

COLONS = (":", "：")
STOPS = (".", "!", "?", "。", "！", "？", ";", "；")

_EMPHATIC = re.compile(
    r"(?i)\b(?:always|never|do not|don['’]t|must)\b|^\W*(?:important|critical)\b"
    r"|不要|禁止|严禁|不得|不准|[请切]勿|必须|务必|总是|始终|一律"
)
_ADVICE = re.compile(
    r"(?i)\b(?:prefer(?:red)?|avoid|should)\b|^(?:use|keep|no)\b(?!-)"
    r"|统一|优先|避免|不能|不允许|不使用|应该|应当|尽量|确保|须"
)
_VERBS = frozenset(
    """
    add answer apply ask assume be break call catch check choose clean commit confirm consider
    create declare define delete describe disable document edit enable ensure explain extract fix
    focus follow give group handle implement include indent install keep leave let limit log make
    mark match minimize mock move name omit pass pin place prefix preserve prioritize push put
    raise read rebase refer regenerate rely remember remove replace reply respect respond return
    reuse review run sanitize see set sign skip sort specify split squash stay stick stop store
    throw treat try update use validate verify wait wrap write
    """.split()  # noqa: SIM905
)
# A first word with one of these after it is a verb, unless it is a preposition or the like.
_VERB_WITH_OBJECT = re.compile(
    r"(?i)(?!(?:in|on|at|for|from|with|by|to|of|as|if|when|after|before|once|not|and|but|only)\b)"
    r"[a-z]+(?<![^s]s)(?<!ing)(?<!ed) (?:the|an?|all|any|each|every|your|no) "
)
# In "Log files are rotated" and "Return types of handlers", the first word is no verb.
_NOUN_PHRASE = re.compile(r"(?i)\S+ (?:\S+ )?(?:is|are|has|have|uses|lives?|follows?|of)\b")
_CHINESE_VERB = re.compile(r"请|使用|用|运行|执行|遵[循守]|保持|先|只|不|添加|更新|编写|检查|采用")
_CONDITION = re.compile(
    r"(?i)(?:when(?:ever)?|if|unless|before|after|for|in|on|to|while|once)\b|如果|若|当|.{1,40}[时前后]，"
)
_CLAUSE_BREAK = re.compile(r"[,;:] |[，；：]| [-–—] ")
_NOTE = re.compile(r"(?i)\W*(?:note|warning|important|caution|tip|注意|警告|重要|提示)[:：,，!！]")
_DECORATION = re.compile(r"^[^\w`]+")

# A term and its description, such as "`src/api` - the handlers" or "Database: Postgres".
_CODE_ENTRY = re.compile(r"(?:`[^`]+`|\S*[/.]\S*)(?: ?\([^)]*\))? ?(?:[-–—=→:：]+ |[：—→]|$)")
_LABELLED_ENTRY = re.compile(r"[^:：.。,，]{1,40}(?:: |：| [-–—→] )")
_NO_SUBJECT = re.compile(r"(?:Does|Is|Are|Has|Can|Will|[A-Z][a-z]+s(?= (?:the|an?|all|to|`)))\b")

POINTS_DOWN = re.compile(
    r"(?i)\b(?:the following|as follows|these|(?:any|all|none) of this"
    r"|below(?! (?:\d|the\b|an?\b)))\b|(?<![\d%个行秒])以下|下列|如下|下面|下述|这些"
)
_POINTS_UP = re.compile(
    r"(?i)\W*(?:(?:this|that|these|those)\b"
    r"(?! (?:project|repo(?:sitory)?|code ?base|file|document)\b)"
    r"|(?:it|they|otherwise|instead(?! of)|similarly|additionally|likewise|however|but"
    r"|for example|examples?|e\.g|exception|because|(?:if|when|once) (?:it|they|that|this|so))\b"
    r"|否则|但是?|例如|比如|示例|例外|这样|这会|这些|上[面述]|以上|它|(?:why|reasons?|rationale|原因|理由)[:：])"
)
_EXAMPLE_LABEL = re.compile(
    r"(?i)\W*(?:(?:bad|good|wrong|right|(?:in)?correct|before|after|do|don['’]t|avoid|prefer|not)"
    r"(?: example)?|(?:正确|错误|推荐|不推荐)(?:示例|写法|做法)?|[正反]例)\W*"
)

_STEP = re.compile(r"(?i)\W*(?:(?:step|phase|stage|步骤)\s*[\d一二三四五六七八九]|第.{1,3}步)")
_IN_SEQUENCE = re.compile(
    r"(?i:first(?:ly)?|second(?:ly)?|then|next(?-i:(?! [A-Z0-9]))|finally|after that|lastly)"
    r"\b(?![.-]\w)"
    r"|首先|其次|然后|接着|最后"
)


def is_emphatic(text: str) -> bool:
    """Whether it has a word such as "always", "never" or "must"."""
    return _EMPHATIC.search(text) is not None


def has_rule_word(text: str) -> bool:
    """Whether it is emphatic, or has a word such as "prefer" or "should"."""
    return is_emphatic(text) or _ADVICE.search(text) is not None


def is_instruction(text: str) -> bool:
    """Whether it tells the reader what to do, or warns them."""
    if has_rule_word(text) or _NOTE.match(text):
        return True
    if is_code_entry(text):
        return False  # "`make dev` - Run the server" describes a command.
    clauses = (part for sentence in split_sentences(text) for part in _CLAUSE_BREAK.split(sentence))
    return any(_is_imperative(_DECORATION.sub("", clause)) for clause in clauses)


def _is_imperative(clause: str) -> bool:
    if _CHINESE_VERB.match(clause) and not clause.startswith(("用于", "用户")):
        return True
    clause = re.sub(r"(?i)^(?:only|also|please|just) ", "", clause)
    first, _, rest = clause.partition(" ")
    if not rest or _NOUN_PHRASE.match(clause):
        return False
    return first.lower() in _VERBS or _VERB_WITH_OBJECT.match(clause) is not None


def is_conditional(text: str) -> bool:
    """Whether it opens with the occasion on which it applies."""
    return _CONDITION.match(text) is not None


def is_code_entry(text: str) -> bool:
    """Whether it names a file or some code, and at most describes it."""
    return _CODE_ENTRY.match(text) is not None


def is_entry(text: str) -> bool:
    """Whether it reads as a line of a listing: a name, a term described, or a bare predicate."""
    patterns = (_CODE_ENTRY, _LABELLED_ENTRY, _NO_SUBJECT)
    return is_name(text) or any(pattern.match(text) for pattern in patterns)


def is_name(text: str) -> bool:
    """Whether it is a word or two, and no sentence."""
    return word_count(text) < 3 and not text.endswith(STOPS) and not has_rule_word(text)


def continues(text: str) -> bool:
    """Whether it needs the statement before it, as one that opens with "Otherwise" does."""
    return _POINTS_UP.match(text) is not None


def is_example_label(text: str) -> bool:
    """Whether it only says "Bad:" or the like."""
    return _EXAMPLE_LABEL.fullmatch(text) is not None


def is_numbered_step(text: str) -> bool:
    return _STEP.match(text) is not None


def is_step(text: str) -> bool:
    """Whether it starts like "Step 2" or "Then"."""
    return is_numbered_step(text) or _IN_SEQUENCE.match(text) is not None


def are_steps(texts: Iterable[str]) -> bool:
    return sum(map(is_step, texts)) > 1


def are_separate_lines(lines: list[str]) -> bool:
    """Whether a paragraph has a statement on each line, and was not merely wrapped."""
    if len(lines) < 2:
        return False
    if any(line[:1].islower() or line.endswith((",", "，", "、", *COLONS)) for line in lines):
        return False
    stopped = [line.endswith(STOPS) for line in lines]
    return all(stopped) or not any(stopped) or all(map(has_rule_word, lines))


def word_count(text: str) -> float:
    """Count the words, taking two Chinese characters for one."""
    return len(text.split()) + sum(len(word) / 2 - 1 for word in words(text) if is_cjk(word))
