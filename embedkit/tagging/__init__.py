"""Give each word a label: a part of speech, or its place in a chunk or an entity."""

from typing import TYPE_CHECKING

from embedkit.lazy import lazy_names

if TYPE_CHECKING:
    from embedkit.tagging.files import Tagged, read, write
    from embedkit.tagging.model import Tagger, load, train
    from embedkit.tagging.scoring import Report, score

__all__ = ["Report", "Tagged", "Tagger", "load", "read", "score", "train", "write"]

# Each name is imported on first use, so that scoring never waits for Numba.
_HOMES = {
    "Report": "scoring",
    "Tagged": "files",
    "Tagger": "model",
    "load": "model",
    "read": "files",
    "score": "scoring",
    "train": "model",
    "write": "files",
}

__getattr__ = lazy_names(__name__, _HOMES)
