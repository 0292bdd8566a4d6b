"""Check the options that all training takes."""

from embedkit.errors import UsageError, check_range


def check_dim(vectors: object, dim: int | None) -> None:
    if dim is not None and vectors is None:
        raise UsageError("--vector-dim needs --vectors.")
    if dim is not None:
        check_range("--vector-dim", dim, 1, 1024)
