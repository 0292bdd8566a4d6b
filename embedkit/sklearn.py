"""Each weighting and reduction as a scikit-learn transformer on a record-by-feature matrix.

A transformer has its method's name and keys. A reduction also takes `dim` and `seed`.

>>> from sklearn.pipeline import make_pipeline
>>> make_pipeline(PPMI(), SVD(dim=2)).fit_transform([[1, 0, 2], [0, 3, 1], [4, 1, 0]]).shape
(3, 2)
"""

from abc import abstractmethod
from dataclasses import field, fields, make_dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    OneToOneFeatureMixin,
    TransformerMixin,
)
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from embedkit.arrays import Array, Sparse
from embedkit.blocks import RowBlocks
from embedkit.mapping import Reducer, Weigher, checked_blocks
from embedkit.options import DEFAULT_DIM, checked
from embedkit.reduction import Reduction
from embedkit.threads import using
from embedkit.weighting import Weighting


class _Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    _method: ClassVar[Any]
    _takes_counts: ClassVar[bool]
    mapping_: Weigher | Reducer

    def _configured(self) -> Any:
        return self._method(**{key.name: getattr(self, key.name) for key in fields(self._method)})

    def _checked(self, X: Any, reset: bool) -> RowBlocks:
        reduces = self._method.family == "reduction"
        options = {"accept_sparse": "csr", "dtype": [np.float64, np.float32]}
        X = validate_data(
            self, X, reset=reset, ensure_min_samples=1 + (reset and reduces), **options
        )
        if self._takes_counts:
            check_non_negative(X, type(self).__name__)
        return checked_blocks(X, np.float32 if reduces else np.float64)

    @abstractmethod
    def _fit(self, rows: RowBlocks) -> None: ...

    def fit(self, X: Any, y: object = None) -> Self:
        with using(None):
            self._fit(self._checked(X, reset=True))
        return self

    def transform(self, X: Any) -> Array | Sparse:
        check_is_fitted(self)
        with using(None):
            return self.mapping_.apply(self._checked(X, reset=False))

    def fit_transform(self, X: Any, y: object = None) -> Array | Sparse:
        with using(None):
            self._fit(rows := self._checked(X, reset=True))
            return self.mapping_.apply(rows)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse, tags.input_tags.positive_only = True, self._takes_counts
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class _Weighting(OneToOneFeatureMixin, _Transformer):  # type: ignore[misc]
    def _fit(self, rows: RowBlocks) -> None:
        self.mapping_ = Weigher.fit(self._configured(), rows)


class _Reduction(ClassNamePrefixFeaturesOutMixin, _Transformer):  # type: ignore[misc]
    def _fit(self, rows: RowBlocks) -> None:
        checked({"dim": self.dim, "seed": self.seed})
        self.mapping_ = Reducer.fit(self._configured(), rows, self.dim, self.seed)
        self._n_features_out = self.mapping_.fitted.dim
        if (values := getattr(self.mapping_.fitted, "singular_values", None)) is not None:
            self.singular_values_ = values


def _transformer(method: Any) -> type:
    defaults = {key.name: key.default for key in fields(method)}
    reduces = issubclass(method, Reduction)
    if reduces:
        defaults = {"dim": DEFAULT_DIM, **defaults, "seed": 0}
    made = make_dataclass(
        method.__name__,
        [(name, type(default), field(default=default)) for name, default in defaults.items()],
        bases=(_Reduction if reduces else _Weighting,),
        namespace={"_method": method, "_takes_counts": not reduces or method.takes_counts},
        repr=False,
        eq=False,
    )
    made.__module__, made.__doc__ = __name__, method.__doc__
    return made


_METHODS = [*Weighting.known.values(), *Reduction.known.values()]
TRANSFORMERS = {method.__name__: _transformer(method) for method in _METHODS}
globals().update(TRANSFORMERS)
__all__ = list(TRANSFORMERS)

if TYPE_CHECKING:

    def __getattr__(name: str) -> Any: ...
