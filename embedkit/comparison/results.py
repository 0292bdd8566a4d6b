"""What a comparison finds, and its plain tables."""

import csv
import io
from dataclasses import dataclass, field
from typing import Any

from embedkit.spelling import inert

MEAN = "mean"
NO_VECTORS = "no vectors"
RECALL = "neighbour recall"
FALLBACKS = {"srl": "SRL F1", "tag": "tag score"}
"""With no sets, the first of these fields that is filled in ranks the rows, and else recall."""


@dataclass
class Row:
    """One cell of the grid, or one outside file, whose path is then its `reduce`."""

    reduce: str
    weight: str | None
    dim: int | None
    seconds: float | None = None
    peak_bytes: int | None = None
    bytes: int | None = None
    cut_from: int | None = None
    distortion: float | None = None
    recall: float | None = None
    variance: float | None = None
    scores: dict[str, float | None] = field(default_factory=dict)
    """By set, on the items that all rows cover."""
    coverage: dict[str, dict[str, int]] = field(default_factory=dict)
    """By set: the items that were `used`, that this row has `covered`, and their `total`."""
    intervals: dict[str, tuple[float, float] | None] = field(default_factory=dict)
    behind: dict[str, bool] = field(default_factory=dict)
    """By set: whether the gap to the best row is real, by a paired bootstrap at 95%."""
    mean: float | None = None
    """Over the similarity sets, or over the analogy sets if there are only those."""
    mean_behind: bool | None = None
    srl: float | None = None
    """The F1 of a role labeller with these vectors, in percent."""
    tag: float | None = None
    """The accuracy of a tagger with these vectors, or its F1 on chunks, in percent."""
    neighbours: dict[str, list[str]] = field(default_factory=dict)
    command: str | None = None
    error: str | None = None

    @property
    def method(self) -> str:
        return self.reduce if self.weight is None else f"{self.weight} + {self.reduce}"


def _number(value: float | None, digits: int, scale: float = 1) -> str:
    return "n/a" if value is None else f"{value / scale:.{digits}f}"


def _inert(value: object) -> object:
    return inert(value) if isinstance(value, str) else value


@dataclass(frozen=True)
class Comparison:
    rows: list[Row]
    sets: list[str]
    inputs: tuple[str, ...]
    contexts: list[str]
    words: int
    spectra: dict[str, list[float]]
    """By method: the singular values of its vectors, as shares of the largest."""
    criterion: str
    """What the rows are ranked by, in words."""

    def quality(self, row: Row) -> float | None:
        fields = {RECALL: "recall"} | {name: field for field, name in FALLBACKS.items()}
        quality: float | None = getattr(row, fields.get(self.criterion, "mean"))
        return quality

    @property
    def winner(self) -> Row | None:
        """The best row that embedkit built."""
        ranked = [row for row in self.rows if row.command and self.quality(row) is not None]
        return max(ranked, key=lambda row: self.quality(row) or 0, default=None)

    def table(self) -> list[list[str]]:
        """For people. A star marks the best score, and those that are not really behind it."""
        mean = [MEAN] if self.sets else []
        trials = [f for f in FALLBACKS if any(getattr(row, f) is not None for row in self.rows)]
        header = ["weight", "reduce", "dim", "seconds", "peak MB", "size MB"]
        lines = [[*header, "distortion", "recall", "variance", *self.sets, *mean]]
        lines[0] += [FALLBACKS[name] for name in trials]
        for row in self.rows:
            line = [row.weight or "", row.reduce, str(row.dim or "")]
            line += [_number(row.seconds, 2) + ("†" if row.cut_from else "")]
            line += [_number(size, 0, 1e6) for size in (row.peak_bytes, row.bytes)]
            line += [_number(value, 3) for value in (row.distortion, row.recall, row.variance)]
            marks = [(row.scores.get(name), row.behind.get(name)) for name in self.sets]
            marks += [(row.mean, row.mean_behind)] if mean else []
            line += [
                _number(score, 3) + ("*" if behind is False else " ") for score, behind in marks
            ]
            line += [_number(getattr(row, name), 2) for name in trials]
            lines.append(line[:3] + ["failed"] + [""] * (len(line) - 4) if row.error else line)
        return lines

    def legend(self) -> list[str]:
        notes = []
        if any(row.cut_from for row in self.rows):
            notes.append("† Cut from the highest dimension, whose time and memory are shown.")
        if self.sets:
            notes.append("* The best, or not really behind it (paired bootstrap, 95%).")
            found = next((row.coverage for row in self.rows if row.coverage), {})
            counts = [f"{name} {c['used']:,} of {c['total']:,}" for name, c in found.items()]
            notes.append(f"Every row is scored on the same items: {'; '.join(counts)}.")
        return notes

    def csv(self) -> str:
        flat: list[dict[str, Any]] = []
        for row in self.rows:
            flat.append({k: v for k, v in vars(row).items() if not isinstance(v, dict)})
            for name in self.sets:
                low, high = row.intervals.get(name) or (None, None)
                facts = {"score": row.scores.get(name), "low": low, "high": high}
                facts |= {"behind": row.behind.get(name)}
                facts |= {
                    k: row.coverage.get(name, {}).get(k) for k in ("used", "covered", "total")
                }
                flat[-1] |= {f"{name} {fact}": value for fact, value in facts.items()}
        out = io.StringIO()
        csv.writer(out).writerows(map(_inert, line) for line in [flat[0], *map(dict.values, flat)])
        return out.getvalue()
