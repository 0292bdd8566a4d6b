"""Semantic role labelling.

A treebank's trees are pruned to candidates, each candidate gets features, a labeller scores its
roles, and joint inference chooses among them.
"""

from typing import TYPE_CHECKING

from embedkit.lazy import lazy_names

if TYPE_CHECKING:
    from embedkit.precision import Score
    from embedkit.srl.formats import read, write
    from embedkit.srl.matrix import Features, features
    from embedkit.srl.model import Model, load
    from embedkit.srl.scoring import Report, score
    from embedkit.srl.training import train
    from embedkit.srl.treebank import Treebank

__all__ = [
    "Features",
    "Model",
    "Report",
    "Score",
    "Treebank",
    "features",
    "load",
    "read",
    "score",
    "train",
    "write",
]

# Each name is imported on first use, so that scoring never waits for Numba.
_HOMES = {
    "Features": "matrix",
    "Model": "model",
    "Report": "scoring",
    "Score": "scoring",
    "Treebank": "treebank",
    "features": "matrix",
    "load": "model",
    "read": "formats",
    "score": "scoring",
    "train": "training",
    "write": "formats",
}

__getattr__ = lazy_names(__name__, _HOMES)
