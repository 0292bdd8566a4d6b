"""What counts as a word."""

import string
from dataclasses import dataclass

import regex

from embedkit.spelling import INVISIBLE

MAX_TOKEN_BYTES = 1000
WHITESPACE = " \t\n\r\v\f\0"
BASE64 = string.ascii_letters + string.digits + "+/"

# An encoded image is one token, to be skipped, and not thousands of random words.
_BLOB = rf"[A-Za-z0-9+/]{{{MAX_TOKEN_BYTES + 1},}}+"
# Scripts that are written without spaces are taken a character at a time, with its marks.
_UNSPACED = r"[\p{Ideographic}\p{Han}\p{Hiragana}\p{Yi}\p{Line_Break=Complex_Context}]"
_KATAKANA = r"[\p{Katakana}ーｰﾞﾟ]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KATAKANA}]"
_MARK = rf"[\p{{M}}{INVISIBLE}]"
# Apostrophes, the underscore, Catalan's middle dot, Hebrew's geresh and gershayim, the zero-width
# joiners of Persian and Indic spelling, and the separators within a number.
_JOINER = r"(?:['’_·\u05f3\u05f4\u200c\u200d]|[.,](?<=\d.)(?=\d))"
_RUN = rf"{_LETTER}[a-z{_LETTER}{_MARK}]*+"
_WORD = (
    rf"{_RUN}(?:{_JOINER}{_MARK}*+{_RUN})*+"
    rf"|[{_KATAKANA}&&\p{{L}}][[{_KATAKANA}&&\p{{L}}]{_MARK}]*+"
    rf"|[{_UNSPACED}&&[\p{{L}}\p{{N}}]]{_MARK}*+"
)


@dataclass(frozen=True)
class Tokenizer:
    separators: str
    """ASCII characters that no token holds. Text is first cut into pieces at these."""
    token: regex.Pattern[str]
    """Matches one token, or a newline."""
    splits_pieces: bool

    def split(self, pieces: str) -> str:
        """Turn lines of one piece each into lines of tokens, with NULs between them."""
        return "\0".join(self.token.findall(pieces)) if self.splits_pieces else pieces

    def cut(self, text: str) -> tuple[str, str]:
        """Part text into what is safe to tokenise, and a tail that more text may extend."""
        start = max(0, len(text) - 4 * MAX_TOKEN_BYTES)
        run = len(text.rstrip(BASE64))  # What follows may yet prove to be a blob.
        spans = [found.span() for found in self.token.finditer(text, start)]
        first, end = next((span for span in spans if span[1] > run), max(spans, default=(0, 0)))
        if end == 0 or end < min(run, len(text) - MAX_TOKEN_BYTES):
            return text[:run], text[run:]
        if first <= start + 2 and start:
            # The token is too long to keep. Its middle is dropped, and it stays too long.
            first = max(
                (f.start() for f in self.token.finditer(text) if f.start() <= first), default=first
            )
            ends = text[first : first + MAX_TOKEN_BYTES], text[-2 * MAX_TOKEN_BYTES :]
            return text[:first], "".join(ends)
        return text[: min(first, run)], text[min(first, run) :]


TOKENIZERS = {
    "words": Tokenizer(
        WHITESPACE + "".join(set(string.punctuation) - set("'_.,+/")),
        regex.compile(rf"\n|{_BLOB}|{_WORD}", regex.VERSION1),
        splits_pieces=True,
    ),
    "whitespace": Tokenizer(WHITESPACE, regex.compile(f"\n|[^{WHITESPACE}]+"), splits_pieces=False),
}
