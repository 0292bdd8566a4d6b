"""A labelled map of words, on the first two principal components of their directions."""

import os
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes

from embedkit.arrays import Array, as_list
from embedkit.charts import chart
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError
from embedkit.metrics import unit
from embedkit.outputs import replacing
from embedkit.progress import log
from embedkit.spelling import printable

FORMATS = ("png", "svg", "pdf")
DEFAULT_WORDS, MAX_WORDS = 100, 2000
LEADER = {"arrowstyle": "-", "color": "#bbb", "linewidth": 0.5, "shrinkA": 0}
# Where a label may stand: its offset in points, and its alignment.
PLACES = [
    (x * 3, y * gap, "left" if x > 0 else "right", "bottom" if y > 0 else "top")
    for gap in (1, 12, 23, 34, 45)
    for y in (1, -1)
    for x in (1, -1)
]


def _coordinates(rows: Array) -> Array:
    centred = unit(rows) - unit(rows).mean(axis=0)
    squares, axes = np.linalg.eigh(centred @ centred.T)
    return np.asarray((axes * np.sqrt(np.maximum(squares, 0)))[:, :-3:-1])


def _label(axes: Axes, words: list[str], points: Array, chosen: int) -> None:
    """Put each word beside its point, in the first place where it hides no other, if any."""
    steps = np.array([(x, y) for x, y, _, _ in PLACES]) * axes.figure.dpi / 72
    taken = np.empty((len(words), 2, 2))
    for index, (word, point) in enumerate(zip(words, points, strict=True)):
        weight = "bold" if index < chosen < len(words) else "normal"
        label = axes.annotate(printable(word), point, (0, 0), textcoords="offset points")
        label.set(fontsize=9, fontweight=weight, in_layout=False)
        size = label.get_window_extent().size
        corners = axes.transData.transform(point) + steps - size * (steps < 0)
        lows, highs = taken[:index, :1], taken[:index, 1:]
        hidden = ((corners < highs) & (corners + size > lows)).all(axis=2).any(axis=0)
        x, y, across, along = PLACES[place := hidden.argmin()]
        label.set(position=(x, y), ha=across, va=along)
        taken[index] = corners[place], corners[place] + size
        if abs(y) > 1:
            axes.annotate(
                "", point, (x, y), textcoords="offset points", arrowprops=LEADER, zorder=0
            )


def _check_font(words: list[str], format: str) -> None:
    font = font_manager.get_font(font_manager.findfont(font_manager.FontProperties()))
    letters = set("".join(map(printable, words)))
    if format != "svg" and not all(font.get_char_index(ord(letter)) for letter in letters):
        raise InputError(
            f"The font {font.family_name} lacks some of these words' letters. Write an .svg, which "
            "uses the viewer's fonts, or set font.family in matplotlibrc."
        )


def plot(
    vectors: Embeddings,
    path: str | os.PathLike[str],
    words: Iterable[str] = (),
    *,
    neighbours: int | None = None,
) -> dict[str, tuple[float, float]]:
    """Draw the words, each with its `neighbours`, or else the commonest words. Gives their places.

    One or two words get 15 neighbours each unless told otherwise, and more words get none.
    """
    if (format := Path(path).suffix.lower()[1:]) not in FORMATS:
        raise UsageError(f"Cannot draw {path}. End its name in .png, .svg or .pdf.")
    if not vectors.suits_cosine:
        raise InputError(f"A map would misplace vectors that need the {vectors.metric} measure.")
    chosen = list(dict.fromkeys(as_list(words)))
    neighbours = (15 if len(chosen) < 3 else 0) if neighbours is None else neighbours
    if neighbours < 0 or len(chosen) * (1 + neighbours) > MAX_WORDS:
        raise UsageError(f"A map takes up to {MAX_WORDS:,} words, neighbours included.")
    near = [
        other for word in chosen if neighbours for other, _ in vectors.similar(word, neighbours)
    ]
    shown = list(dict.fromkeys(chosen + near)) or vectors.words[:DEFAULT_WORDS]
    if len(shown) < 2:
        raise UsageError("A map needs at least two words.")
    _check_font(shown, format)
    points = _coordinates(vectors.lookup(shown) if neighbours else vectors.require(shown))
    with chart(10, 7.5) as (figure, axes), replacing(path) as partial:
        axes.scatter(points[:, 0], points[:, 1], s=12, color="#0072b2")
        axes.set(xticks=[], yticks=[], xmargin=0.12, ymargin=0.08)
        figure.draw_without_rendering()
        _label(axes, shown, points, len(chosen))
        figure.savefig(partial, format=format)
    log.info(f"Wrote {path}: {len(shown):,} words.")
    return {word: (float(x), float(y)) for word, (x, y) in zip(shown, points, strict=True)}
