"""The one spelling under which a word is counted, and later looked up."""

import re
import unicodedata
from dataclasses import dataclass

# Soft hyphens, direction marks, word joiners and byte-order marks: layout, never spelling.
INVISIBLE = "\u00ad\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff"
_INVISIBLE = re.compile(f"[{INVISIBLE}]")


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
