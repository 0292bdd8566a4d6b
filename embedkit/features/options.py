"""Check the options that all training takes."""

from embedkit.errors import UsageError


def check_seed(seed: int) -> None:
    if not 0 <= seed < 2**32:
        raise UsageError(f"--seed must be from 0 to {2**32 - 1}, not {seed}.")


def check_dim(vectors: object, dim: int | None) -> None:
    if dim is not None and vectors is None:
        raise UsageError("--vector-dim needs --vectors.")
    if dim is not None and not 1 <= dim <= 1024:
        raise UsageError(f"--vector-dim must be from 1 to 1024, not {dim}.")
