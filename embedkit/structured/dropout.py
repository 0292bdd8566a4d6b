"""Training hides some features and units at each step, so that none is relied on."""

import numpy as np

from embedkit.arrays import Array

# Drawing a mask for each row would take longer than the step, so masks come from a stock.
MASKS = 4096


def unit_masks(width: int, kept: float, random: np.random.Generator) -> Array:
    """[MASKS, width]: 0 for a hidden unit, and a scale that makes up for those for the others."""
    return np.asarray((random.random((MASKS, width)) < kept) / np.float32(kept))


def feature_odds(columns: Array, kept: float, rarity: int) -> Array:
    """The chance in 255 that each feature stays. The last, which -1 indexes, is 0.

    One that is seen n times stays n / (n + rarity) as often, since new text will often lack it.
    """
    seen = np.bincount(columns.ravel() + 1)[1:]
    return np.append(255 * kept * seen / (seen + rarity), 0).astype(np.uint8)


def hide(columns: Array, hidden: Array) -> None:
    """`columns[hidden] = -1`, with no branch to mispredict: -1 is all ones."""
    np.bitwise_or(columns, -hidden.view(np.int8), out=columns)
