"""A weighted matrix to vectors. Importing a module here registers its methods."""

from embedkit.reduction.base import Reduction, Unreduced
from embedkit.reduction.spectral import SVD

__all__ = ["SVD", "Reduction", "Unreduced"]
