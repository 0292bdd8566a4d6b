"""What the names of roles and rolesets mean."""

import re
from collections.abc import Sequence
from functools import lru_cache

NEGATIVE = "NEGATIVE"
"""The label of a candidate that is no argument."""

_LONG = re.compile(r"^([CR]-)?ARG(?=[\dAM](-|$))")
_SHORT = re.compile(r"^([CR]-)?A(?=[\dAM](-|$))")


@lru_cache(4096)
def respell(role: str, long: bool) -> str:
    """ARG0 and ARGM-TMP as PropBank spells them, or A0 and AM-TMP as the shared tasks do."""
    return _SHORT.sub(r"\1ARG", role) if long else _LONG.sub(r"\1A", role)


def is_core(role: str) -> bool:
    """Whether it is a numbered role, of which a predicate has at most one."""
    return bool(re.fullmatch(r"ARG[0-5A]", respell(role, long=True)))


def core_of(roles: Sequence[str]) -> list[int]:
    """The places of the numbered roles."""
    return [number for number, role in enumerate(roles) if is_core(role)]


def lemma_of(roleset: str) -> str:
    return roleset.rpartition(".")[0] or roleset


def sense_of(roleset: str) -> str:
    return roleset[len(lemma_of(roleset)) + 1 :]


def stem_of(roleset: str) -> str:
    """`give` for give.01 and give_up.07."""
    return lemma_of(roleset).partition("_")[0]


def particle_of(roleset: str) -> str:
    """`up` for give_up.07."""
    return lemma_of(roleset).partition("_")[2]
