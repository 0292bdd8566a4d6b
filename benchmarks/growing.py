"""A corpus of any size whose vocabulary and pairs keep growing, as those of real text do.

It passes over real text again and again. In each later pass, half of the uncommon words trade
places with others of like frequency, which makes new pairs, and half of the rare ones are respelt.
"""

from pathlib import Path

import numpy as np
import pyarrow as pa

from embedkit.arrays import Array
from embedkit.files import whole_lines
from embedkit.text.interning import Interner

COMMON, RARE, BAND = 2_000, 50_000, 1_000


def _spellings(ranked: list[bytes], number: int) -> list[bytes]:
    random, words = np.random.default_rng(number), np.array(ranked, object)
    for start in range(COMMON, len(words), BAND) if number else ():
        band = start + np.flatnonzero(random.random(min(BAND, len(words) - start)) < 0.5)
        words[band] = words[random.permutation(band)]
    renamed = (random.random(len(words)) < 0.5) & (np.arange(len(words)) >= RARE) & (number > 0)
    words[renamed] += b"~%d" % number
    return list(words + b" ")


def write(source: Path, tokens: int, path: Path) -> None:
    """About so many tokens, from a tokenised `source`."""
    seen = Interner(b" ")
    blocks: list[Array] = [seen.ids(text.encode()).copy() for text in whole_lines(source, "utf-8")]
    counts = sum(np.bincount(ids[ids >= 0], minlength=seen.known) for ids in blocks)
    order, words = np.argsort(-counts, kind="stable"), seen.lines(0).split(b"\n")
    # A line end is -1, and so takes the last entry.
    rank, ranked = np.append(np.argsort(order), len(order)), [words[i] for i in order]
    with path.open("wb") as out:
        for number in range(tokens):
            table = pa.array([*_spellings(ranked, number), b"\n"])
            for ids in blocks:
                text = table.take(rank[ids])
                out.write(text.buffers()[2][: text.total_values_length])
                if (tokens := tokens - int(np.count_nonzero(ids >= 0))) <= 0:
                    return
