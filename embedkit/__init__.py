"""Word vectors by counting."""

from typing import TYPE_CHECKING

from embedkit.errors import EmbedkitError, InputError, UnknownWordError, UsageError
from embedkit.lazy import lazy_names

if TYPE_CHECKING:
    from embedkit.alignment import align
    from embedkit.comparison import compare
    from embedkit.counts import Counts
    from embedkit.datasets import fetch
    from embedkit.embeddings import Embeddings
    from embedkit.evaluation import evaluate
    from embedkit.explanation import explain
    from embedkit.merging import merge
    from embedkit.pipeline import build, count
    from embedkit.plotting import plot
    from embedkit.store import load
    from embedkit.store.export import export

__all__ = [
    "Counts",
    "Embeddings",
    "EmbedkitError",
    "InputError",
    "UnknownWordError",
    "UsageError",
    "align",
    "build",
    "compare",
    "count",
    "evaluate",
    "explain",
    "export",
    "fetch",
    "load",
    "merge",
    "plot",
]

# Each name is imported on first use, so that `load` and `--help` never wait for Numba.
_HOMES = {
    "Counts": "counts",
    "Embeddings": "embeddings",
    "align": "alignment",
    "build": "pipeline",
    "compare": "comparison",
    "count": "pipeline",
    "evaluate": "evaluation",
    "explain": "explanation",
    "export": "store.export",
    "fetch": "datasets",
    "load": "store",
    "merge": "merging",
    "plot": "plotting",
}

__getattr__ = lazy_names(__name__, _HOMES)


def __dir__() -> list[str]:
    return __all__
