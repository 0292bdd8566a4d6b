"""The columns of an exported feature matrix, which a file can store so that others share them."""

import json
import os
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from embedkit import hashing
from embedkit.arrays import Array
from embedkit.errors import SEEDS, InputError, UsageError
from embedkit.features.columns import distinct
from embedkit.features.numbering import FeatureMap
from embedkit.recipe import flag
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.extraction.extractor import Extractor
from embedkit.store import hdf5
from embedkit.store.models import Stored
from embedkit.store.records import Record, read_record

if TYPE_CHECKING:
    from embedkit.srl.transform import Transform

FEATURES_KIND = "srl-features"
DEFAULT_BUCKETS, MAX_BUCKETS = 1 << 20, 1 << 30


def spelt(atoms: Atoms, template: str) -> tuple[Array, list[str], Array]:
    """A template's distinct keys, their names such as `head=board`, and which each row has."""
    for name in template.split("+"):
        atoms.extra[name] = atoms[name].symbols()
    column = atoms[template]
    keys, prefix = column.keys, f"{template}="
    rows, codes = distinct(keys)
    return keys[rows], [prefix + value for value in column.spell(rows)], codes


@dataclass(frozen=True, eq=False)
class Encoded:
    """Binary features as int32 [rows, templates], with names and the column of each name."""

    columns: Array
    names: list[str]
    numbers: Array


@dataclass(frozen=True, eq=False)
class Hashed(Record):
    buckets: int
    seed: int

    def __post_init__(self) -> None:
        if not (1 <= self.buckets <= MAX_BUCKETS and SEEDS[0] <= self.seed <= SEEDS[1]):
            raise ValueError("the buckets or the seed are out of range")

    @property
    def width(self) -> int:
        return self.buckets

    def encode(self, atoms: Atoms, templates: list[str]) -> Encoded:
        columns = np.empty((len(templates), len(atoms.node)), np.int32)
        names, numbers = [], []
        for column, template in zip(columns, templates, strict=True):
            _, values, codes = spelt(atoms, template)
            numbers.append(hashing.buckets(values, self.buckets, self.seed).astype(np.int32))
            numbers[-1].take(codes, out=column)
            names += values
        return Encoded(columns.T, names, np.concatenate(numbers))


@dataclass(frozen=True, eq=False)
class Listed(Record):
    """A column for each feature that was seen when the map was made."""

    features: FeatureMap
    names: list[str]

    def __post_init__(self) -> None:
        if len(self.names) != len(self.features):
            raise ValueError("the features and their names differ in number")

    @property
    def width(self) -> int:
        return len(self.names)

    @classmethod
    def of(cls, atoms: Atoms, templates: list[str]) -> Self:
        keys, names, _ = zip(*(spelt(atoms, template) for template in templates), strict=True)
        features = FeatureMap(np.concatenate(keys), np.array(list(map(len, keys))))
        return cls(features, [name for part in names for name in part])

    def encode(self, atoms: Atoms, templates: list[str]) -> Encoded:
        columns = self.features.encode(atoms[template].keys for template in templates)
        return Encoded(columns, self.names, np.arange(self.width))


@dataclass(frozen=True, eq=False)
class Space(Stored):
    kind, group = "srl-feature-map", "map"

    extractor: Extractor
    numbering: Hashed | Listed
    transform: "Transform | None"

    def check(self, options: dict[str, Any], path: object) -> None:
        """Refuse any option that the stored map would overrule."""
        for name, value in options.items():
            if value is not None and value != (stored := self.facts[name]):
                option = flag(name)
                made = f"without {option}" if stored is None else f"with {option} {stored}"
                raise UsageError(f"{path} was made {made}. Drop the option, or name a new map.")


def load_space(path: str | os.PathLike[str]) -> Space:
    """From a feature map, or from an HDF5 file of features, which holds its own."""
    with hdf5.reading(path) as file:
        if (kind := file.attribute("kind")) not in (Space.kind, FEATURES_KIND):
            raise InputError(
                f"{path} holds {kind}, not a feature map. Name a new file to make one."
            )
        recipe = json.loads(file.strings("recipe", 1)[0])
        if recipe["weight"] or recipe["reduce"]:
            import embedkit.srl.transform  # noqa: F401  It admits the records of the reductions.
        space = read_record(file, Space.group, Space)
        if space.transform:
            space.transform.check(space.numbering.width)
        return space
