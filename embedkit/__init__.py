"""Word vectors by counting."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from embedkit.errors import EmbedkitError, InputError, UnknownWordError, UsageError

if TYPE_CHECKING:
    from embedkit.alignment import align
    from embedkit.comparison import compare
    from embedkit.counts import Counts
    from embedkit.datasets import fetch
    from embedkit.embeddings import Embeddings
    from embedkit.evaluation import evaluate
    from embedkit.explanation import explain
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
    "plot": "plotting",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'embedkit' has no attribute {name!r}")
    return getattr(import_module(f"embedkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
