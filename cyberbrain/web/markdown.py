"""Renders a memory's Markdown as HTML that holds no markup, script or request of its own."""

from __future__ import annotations

from collections.abc import Sequence
from unicodedata import east_asian_width

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markupsafe import Markup

from cyberbrain.text.display import visible
from cyberbrain.web.i18n import _


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802 - markdown-it's name
        """Allow web and mail links only. A relative one would point into this page."""
        return url.lower().startswith(("https://", "http://", "mailto:"))


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, *_rest: object) -> str:
        """Describe an image. Fetching it would tell its host that the memory was read."""
        token = tokens[idx]
        said = _(
            "Image not loaded: %(text)s (%(address)s)",
            text=token.content,
            address=token.attrs["src"],
        )
        return str(Markup('<span class="unloaded">{}</span>').format(said))

    def link_open(self, tokens: Sequence[Token], idx: int, *_rest: object) -> str:
        opening = Markup('<a href="{0}" title="{0}" target="_blank" rel="noopener noreferrer">')
        return str(opening.format(tokens[idx].attrs["href"]))

    def th_open(self, tokens: Sequence[Token], idx: int, *_rest: object) -> str:
        """Give a column's alignment as a class, since the page's policy forbids inline styles."""
        side = str(tokens[idx].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[idx].tag} class="{side}">'

    td_open = th_open


def _emphasis(state: StateInline, silent: bool) -> bool:
    """Let `*` open and close beside Chinese or Japanese, as in `**注意：**不要`.

    CommonMark wants a space outside the punctuation there, which those languages do not write.
    """
    start = state.pos
    known = len(state.delimiters)
    if not emphasis.tokenize(state, silent):
        return False
    before = state.src[start - 1 : start] or " "
    after = state.src[state.pos : state.pos + 1] or " "
    if state.src[start] == "*" and any(east_asian_width(char) in "WF" for char in before + after):
        for delimiter in state.delimiters[known:]:
            delimiter.open = not after.isspace()
            delimiter.close = not before.isspace()
    return True


_markdown = _Markdown("js-default", {"html": False}, renderer_cls=_Renderer)
_markdown.inline.ruler.at("emphasis", _emphasis)


def markdown(text: str) -> Markup:
    # Made visible afterwards, since an entity such as `&#x202e;` only then is a character.
    return Markup(visible(_markdown.render(text)))
