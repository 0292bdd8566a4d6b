"""Turn blocks of text into provisional word ids, on several threads at once.

The Unicode tokenizer is slow, so it sees each distinct piece of text only once: a thread cuts its
block at ASCII separators, interns the pieces, and remembers the words that each piece gave.
"""

import re
import threading

import numpy as np

from embedkit.arrays import Array
from embedkit.corpus import LINE_END
from embedkit.kernel import kernel
from embedkit.spelling import Spelling
from embedkit.text.interning import Interner, footprint, grown
from embedkit.text.tokenizers import MAX_TOKEN_BYTES, Tokenizer

# Unspaced scripts never repeat a piece, so a thread forgets its pieces when they grow past this.
MEMO_BYTES = 1 << 24
_OVERSIZED = re.compile(rb"(?<![^\0\n])[^\0\n]{%d,}" % (MAX_TOKEN_BYTES + 1))


def _without_junk(tokens: bytes) -> bytes:
    """Every oversized token becomes the same one, so that they are counted but take no room."""
    data = np.frombuffer(tokens, np.uint8)
    gaps = np.diff(np.flatnonzero((data == 0) | (data == 10)), prepend=-1, append=len(data))
    if gaps.max() <= MAX_TOKEN_BYTES + 1:
        return tokens
    return _OVERSIZED.sub(b"x" * (MAX_TOKEN_BYTES + 1), tokens)


@kernel
def _expand(pieces: Array, starts: Array, words: Array, out: Array) -> int:
    # Piece p stands for words[starts[p]:starts[p + 1] - 1]. The item after them is a line end.
    written = 0
    for piece in pieces:
        if piece == LINE_END:
            out[written] = LINE_END
            written += 1
        else:
            for at in range(starts[piece], starts[piece + 1] - 1):
                out[written] = words[at]
                written += 1
    return written


class _Memo(threading.local):
    """One thread's pieces, and the word ids of each."""

    def __init__(self, separators: str) -> None:
        self.separators = separators.encode()
        self.forget()

    def forget(self) -> None:
        self.pieces = Interner(self.separators)
        self.starts = np.zeros(1, np.int32)
        self.words = np.zeros(0, np.int32)

    def learn(self, first: int, lines_of_words: Array) -> None:
        start = self.starts[first]
        self.words = grown(self.words, start + len(lines_of_words))
        self.words[start : start + len(lines_of_words)] = lines_of_words
        self.starts = grown(self.starts, self.pieces.known + 1)
        ends = np.flatnonzero(lines_of_words == LINE_END)
        self.starts[first + 1 : self.pieces.known + 1] = start + ends + 1


class Encoder:
    def __init__(self, tokenizer: Tokenizer, spelling: Spelling) -> None:
        self.words = Interner(b"")
        self._tokenizer, self.spelling = tokenizer, spelling
        self._memo = _Memo(tokenizer.separators)
        self._lock = threading.Lock()

    def footprint(self) -> int:
        with self._lock:
            return footprint(self.words.known, self.words.stored_bytes)

    def restart(self) -> Interner:
        """Give up the words, and number those to come from 0. No thread may be encoding."""
        words, self.words = self.words, Interner(b"")
        self._memo = _Memo(self._tokenizer.separators)
        return words

    def tokens(self, text: str) -> Array:
        """The ids of tokens that NULs and newlines already separate."""
        spelt = _without_junk(self.spelling(text).encode())
        with self._lock:
            return self.words.ids(spelt)

    def text(self, text: str) -> Array:
        """The ids of the words in running text."""
        memo, data = self._memo, text.encode()
        if memo.pieces.stored_bytes > MEMO_BYTES:
            memo.forget()
        first = memo.pieces.known
        pieces = memo.pieces.ids(data)
        memo.learn(first, self.tokens(self._tokenizer.split(memo.pieces.lines(first).decode())))
        ids = np.empty(len(data), np.int32)
        return ids[: _expand(pieces, memo.starts, memo.words, ids)]
