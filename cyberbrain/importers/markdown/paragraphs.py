"""Tells the paragraphs that stand alone from those that belong to code, a table or the like."""

from __future__ import annotations

import re

from cyberbrain.importers.markdown.outline import MarkdownBlock, plain

COLONS = (":", "：")
STATES_RULE = re.compile(
    r"(?i)\b(?:always|never|do not|don['’]t|prefer|avoid|must|should)\b|^(?:use|keep|no)\b(?!-)"
    r"|不要|禁止|必须|总是|始终|一律|统一|优先|避免"
)
POINTS_DOWN = re.compile(
    r"(?i)\b(?:the following|as follows|these|(?:any|all|none) of this"
    r"|below(?! (?:\d|the\b|an?\b)))\b|(?<![\d%个行秒])以下|下列|如下|下面|下述|这些"
)
_POINTS_UP = re.compile(
    r"(?i)\b(?:above|example)\b|^(?:this|that|it)\b|\b(?:this|that|it)\W*$|上[面述]|以上|这样|示例"
)
_MAX_LABEL = 16
_NOTE = re.compile(r"(?i)\W*(?:note|warning|important|caution|tip|注意|警告|重要|提示)[:：]")
_QUOTE_MARK = re.compile(r"(?m)^ {0,3}> ?")
_CALLOUT = re.compile(r"^\[!(\w+)\]\s*")
_STRUCTURE = re.compile(r"(?m)^[ \t]*(?:$|[-*+>|#] |\d+[.)] |```|~~~)")


def grouped(blocks: list[MarkdownBlock]) -> list[list[MarkdownBlock]]:
    """A group for each rule, with the code that is beside it; and one for all the rest.

    Without those words, code that shows what to avoid would pass for a model.
    """
    unquoted = [
        block if above and plain(above.text).endswith(COLONS) else _unquoted(block)
        for above, block in zip([None, *blocks], blocks, strict=False)
    ]
    groups: list[list[MarkdownBlock]] = []
    rest = current = list[MarkdownBlock]()
    for block in unquoted:
        if is_rule(block):
            is_below_bare_code = current is rest and all(one.kind == "fence" for one in rest)
            groups.append(current := rest.copy() if is_below_bare_code else [])
            del rest[: len(current)]
        elif block.kind == "paragraph" and not _belongs_to(block, current):
            current = rest
        current.append(block)
    return [*groups, rest]


def _belongs_to(block: MarkdownBlock, group: list[MarkdownBlock]) -> bool:
    """Whether it labels an example, as "Bad:" does, or comments on the one above."""
    text = plain(block.text)
    is_label = text.endswith(COLONS) and len(text) <= _MAX_LABEL
    return is_label or (len(group) > 1 and _POINTS_UP.search(text) is not None)


def is_rule(block: MarkdownBlock) -> bool:
    text = plain(block.text)
    if block.kind != "paragraph" or text.endswith(COLONS):
        return False
    refers = POINTS_DOWN.search(text) or _POINTS_UP.search(text)
    return bool(STATES_RULE.search(text) or _NOTE.match(text)) and not refers


def _unquoted(block: MarkdownBlock) -> MarkdownBlock:
    """A quotation of one paragraph is only a way to make it stand out."""
    if block.kind != "blockquote":
        return block
    text = _CALLOUT.sub(lambda mark: f"{mark[1].capitalize()}: ", _QUOTE_MARK.sub("", block.text))
    return block if _STRUCTURE.search(text) else MarkdownBlock("paragraph", block.line, text)
