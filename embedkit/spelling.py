"""The one spelling under which a word is counted, and later looked up."""

import re
import unicodedata
from dataclasses import dataclass

# Soft hyphens, direction marks, word joiners and byte-order marks: layout, never spelling.
INVISIBLE = "\u00ad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_INVISIBLE = re.compile(f"[{INVISIBLE}]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out control characters, so that a user's word cannot steer a terminal or a page."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def inert(text: str) -> str:
    """Printable text that a spreadsheet will not take for a formula."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + printable(text)


@dataclass(frozen=True)
class Spelling:
    keep_case: bool = False
    typography: bool = False
    """Also straighten apostrophes and drop invisible characters, as raw text needs."""

    def __call__(self, text: str) -> str:
        if self.typography and not text.isascii():
            text = _INVISIBLE.sub("", text).replace("’", "'")
        if not self.keep_case:
            # Lower-casing İ leaves a stray dot on the i, which nobody types.
            text = unicodedata.normalize("NFC", text).replace("İ", "i").lower()
        return unicodedata.normalize("NFC", text)
