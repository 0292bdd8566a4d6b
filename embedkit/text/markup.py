"""The text of a web page."""

import re
from collections.abc import Iterable
from html.parser import HTMLParser

_UNSHOWN = ("script", "style", "template")
# Any other tag ends a line.
_INLINE = re.compile(
    "a|abbr|b|bd[io]|big|cite|code|del|dfn|em|font|i|img|ins|kbd|mark|q|s|samp|small|span|strong|"
    "su[bp]|time|tt|u|var|wbr"
)


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._within: str | None = None

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._break(tag)
        if not self._within and tag in (*_UNSHOWN, "pre"):
            self._within = tag

    def handle_endtag(self, tag: str) -> None:
        self._break(tag)
        if tag == self._within:
            self._within = None

    def _break(self, tag: str) -> None:
        if not _INLINE.fullmatch(tag):
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if self._within not in _UNSHOWN:
            self.parts.append(data if self._within else data.replace("\n", " "))


def text_of(chunks: Iterable[str]) -> str:
    """A line for each paragraph, heading, item or cell."""
    page = _Page()
    for chunk in chunks:
        page.feed(chunk)
    page.close()
    return "\n".join(filter(str.strip, "".join(page.parts).split("\n")))
