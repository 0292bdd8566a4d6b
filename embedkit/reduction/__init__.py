"""A weighted matrix to vectors. Importing a module here registers its methods."""

from embedkit.reduction import factorisation, random, selection, spectral  # noqa: F401
from embedkit.reduction.base import Fitted, Reduction, Unreduced, bucket_metric

__all__ = ["Fitted", "Reduction", "Unreduced", "bucket_metric"]
