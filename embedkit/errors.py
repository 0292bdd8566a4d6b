"""The errors that a user can cause. Each message says where, what was found, and what to do."""

import difflib
from collections.abc import Collection, Iterable
from numbers import Integral

SEEDS = 0, 2**32 - 1
NEAR = 0.7
"""The share of their letters that two spellings must match in."""


class EmbedkitError(Exception):
    """The base of every error that embedkit raises on purpose."""


class UsageError(EmbedkitError, ValueError):
    """An option is unknown, out of range, or at odds with another."""


class InputError(EmbedkitError, ValueError):
    """A file or a corpus cannot be used as it is."""


class CeilingError(EmbedkitError):
    """A job needs more memory than it may use."""


class ClusterError(EmbedkitError):
    """A cluster cannot be reached, or cannot do the work."""


class MissingExtraError(EmbedkitError, ModuleNotFoundError):
    """A feature needs a library that is not installed."""


class UnknownWordError(EmbedkitError, KeyError):
    """A word is not in the vocabulary."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the whole message in quotes.


def did_you_mean(found: str, known: Iterable[str]) -> str:
    """A sentence that offers near spellings, with a space before it, or nothing."""
    near = difflib.get_close_matches(found, known, n=3, cutoff=NEAR)
    return f" Did you mean {' or '.join(map(repr, near))}?" if near else ""


def check_choice(kind: str, name: str, known: Collection[str]) -> None:
    """Refuse a name that is not known, with near spellings or else all the choices."""
    if name not in known:
        hint = did_you_mean(name, known) or f" Choose from {', '.join(known)}."
        raise UsageError(f"There is no {kind} {name!r}.{hint}")


def check_range(flag: str, value: object, low: int, high: int) -> int:
    if not isinstance(value, Integral) or not low <= int(value) <= high:
        raise UsageError(f"{flag} must be from {low} to {high:,}, not {value!r}.")
    return int(value)


def check_seed(seed: object) -> None:
    check_range("--seed", seed, *SEEDS)
