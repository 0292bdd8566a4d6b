"""One row of features for each candidate, for a learner of the user's own."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from embedkit.arrays import Array, Sparse
from embedkit.embeddings import Embeddings
from embedkit.errors import InputError, UsageError, check_range, check_seed
from embedkit.features.columns import Symbols
from embedkit.progress import log
from embedkit.srl import formats
from embedkit.srl.candidates import Pruning, survival
from embedkit.srl.extraction.atoms import Atoms
from embedkit.srl.extraction.choice import Choice, export_templates
from embedkit.srl.extraction.extractor import Association, Extractor
from embedkit.srl.roles import NEGATIVE
from embedkit.srl.rows import Rows
from embedkit.srl.space import (
    DEFAULT_BUCKETS,
    MAX_BUCKETS,
    Encoded,
    Hashed,
    Listed,
    Space,
    load_space,
)
from embedkit.srl.treebank import Treebank
from embedkit.threads import using

DEFAULT_REDUCED_DIM = 100


@dataclass(frozen=True, eq=False, repr=False)
class Features:
    """`X, y = features` gives the matrix and the labels."""

    atoms: Atoms
    space: Space
    labels: Symbols
    reals: Array
    report: dict[str, int]
    """How many `candidates` and gold `arguments` there are, and how many of those were `kept`."""

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.y))

    def __len__(self) -> int:
        return len(self.reals)

    @cached_property
    def _encoded(self) -> Encoded:
        return self.space.numbering.encode(self.atoms, self.space.extractor.templates)

    def untransformed(self, reals: bool) -> Sparse:
        kept = self.reals if reals else self.reals[:, :0]
        sizes = np.array([self.space.numbering.width])
        return Rows(self._encoded.columns, sizes, kept, self.atoms.frame).matrix()

    @cached_property
    def X(self) -> Sparse:
        """float32 CSR: the binary features, weighted and reduced if asked, then the real ones."""
        if not self.space.transform:
            return self.untransformed(reals=True)
        from scipy import sparse

        binary = self.space.transform.apply(self.untransformed(reals=False))
        return sparse.hstack([binary, sparse.csr_array(self.reals)], "csr", np.float32)

    @property
    def y(self) -> Array:
        """Each candidate's role, or NEGATIVE."""
        return np.asarray(self.labels.values.astype(str)[self.labels.codes])

    @property
    def names(self) -> tuple[list[str], Array]:
        """The features' names, and the column of each. Hashed features may share a column."""
        reals = self.space.extractor.real_names
        width = self.X.shape[1] - len(reals)
        names, numbers = self._encoded.names, self._encoded.numbers
        if self.space.transform and self.space.transform.reducer:
            names, numbers = [f"reduced[{axis}]" for axis in range(width)], np.arange(width)
        return names + reals, np.append(numbers, width + np.arange(len(reals)))

    @property
    def rows(self) -> dict[str, Array]:
        """Where each candidate is. All count from 0, and `end` is the word after its last."""
        found = self.atoms.candidates
        predicate = found.predicate - found.forest.first_word[found.sentence]
        places = found.sentence, predicate, *found.span
        return dict(zip(("sentence", "predicate", "start", "end"), places, strict=True))

    def save(self, path: formats.Source) -> None:
        """Write .h5, .npz, .svm or .tsv."""
        from embedkit.srl import export

        export.save(self, path)


def _options(
    choice: Choice, prune: Any, buckets: int | None, weight: Any, reduce: Any, dim: int | None
) -> dict[str, Any]:
    if buckets is not None:
        check_range("--buckets", buckets, 1, MAX_BUCKETS)
    if dim is not None and not (reduce and 1 <= dim <= 4096):
        raise UsageError("--dim goes with --reduce, and is from 1 to 4096.")
    if weight or reduce:
        from embedkit.srl.transform import specs

        weight, reduce = specs(weight, reduce)
    given = {"prune": prune and str(Pruning.parse(prune)), "buckets": buckets}
    return choice.recipe() | given | {"weight": weight, "reduce": reduce, "dim": dim}


def _new_space(atoms: Atoms, choice: Choice, recipe: dict[str, Any], stored: bool) -> Space:
    """Only a map that is `stored` may learn from this file, or another file's rows would differ."""
    lexicon = choice.lexicon(atoms.forest.treebank)
    templates = choice.chosen_templates(export_templates(lexicon is not None))
    association = Association.of([atoms]) if stored else None
    extractor = Extractor(templates, association, lexicon, choice.blocks())
    if stored and not recipe["buckets"]:
        extractor.add_clusters(atoms)
        return Space(json.dumps(recipe), extractor, Listed.of(atoms, templates), None)
    recipe = recipe | {"buckets": recipe["buckets"] or DEFAULT_BUCKETS}
    return Space(json.dumps(recipe), extractor, Hashed(recipe["buckets"], recipe["seed"]), None)


def _stored_space(
    path: formats.Source, treebank: Treebank, choice: Choice, options: dict[str, Any]
) -> Space:
    space = load_space(path)
    space.check(options | {"vectors": None}, path)
    if choice.vectors is None:
        return space
    if stored := space.extractor.lexicon:
        given = replace(choice, vector_dim=stored.dim).lexicon(treebank[:0])
        if given and stored.is_like(given):
            return space
    raise UsageError(f"{path} was not made with these vectors. Drop --vectors, or name a new map.")


def _candidates(treebank: Treebank, pruning: Pruning) -> Atoms:
    treebank.require_trees()
    if not treebank.frames:
        raise InputError(f"{treebank.name} marks no predicates. `embedkit srl predict` finds them.")
    if not len(found := pruning.candidates(treebank)):
        raise InputError(f"{pruning.name} leaves no candidates in the trees of {treebank.name}.")
    return Atoms(found)


def _extracted(atoms: Atoms, space: Space) -> Features:
    labels = atoms.candidates.gold()
    report = survival(atoms.forest.treebank, ~labels.among(NEGATIVE))
    return Features(atoms, space, labels, space.extractor.reals(atoms), report)


def _transformed(found: Features) -> Features:
    from embedkit.srl.transform import Transform

    recipe = found.space.facts
    matrix, dim = found.untransformed(reals=False), recipe["dim"] or DEFAULT_REDUCED_DIM
    transform = Transform.fit(matrix, recipe["weight"], recipe["reduce"], dim, recipe["seed"])
    return replace(found, space=replace(found.space, transform=transform))


def features(
    data: formats.Data,
    *,
    vectors: Embeddings | formats.Source | None = None,
    feature_map: formats.Source | None = None,
    prune: str | Pruning | None = None,
    buckets: int | None = None,
    weight: Any = None,
    reduce: Any = None,
    dim: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    **chosen: Any,
) -> Features:
    """The features of each candidate, hashed so that the columns of any two files agree.

    With `feature_map`, each feature has a column of its own. The map is made and saved there if the
    file does not exist, and is reused if it does, with its vectors, `weight` and `reduce`.
    """
    choice = Choice(vectors=vectors, **chosen)
    options = _options(choice, prune, buckets, weight, reduce, dim)
    check_seed(seed)
    with using(threads):
        treebank = formats.treebank_of(data)
        if feature_map is not None and os.path.exists(feature_map):
            space = _stored_space(feature_map, treebank, choice, options | {"seed": seed or None})
            pruning = Pruning.suiting(treebank, space.facts["prune"])
            return _extracted(_candidates(treebank, pruning), space)
        atoms = _candidates(treebank, pruning := Pruning.suiting(treebank, prune))
        recipe = {"data": treebank.name, "format": treebank.layout} | options
        recipe |= {"prune": str(pruning), "seed": seed}
        found = _extracted(atoms, _new_space(atoms, choice, recipe, feature_map is not None))
        found = _transformed(found) if weight or reduce else found
    if feature_map is not None:
        found.space.save(feature_map)
        log.info(f"Made a new feature map, {feature_map}.")
    elif weight or reduce:
        log.warning("These columns fit this file alone. Share them with --feature-map.")
    return found
