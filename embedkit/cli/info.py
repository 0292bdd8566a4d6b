from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import embedkit
from embedkit.cli import srl
from embedkit.cli.terminal import print_json, print_table
from embedkit.locations import suffix_of
from embedkit.progress import log
from embedkit.spelling import printable

if TYPE_CHECKING:
    from embedkit import Counts, Embeddings


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="our .h5 file, or other vectors")


def _facts(value: "Counts | Embeddings", path: Path) -> dict[str, Any]:
    from embedkit.store import hdf5, kind_of

    facts = {"kind": kind_of(value), "version": hdf5.VERSION, "words": len(value.words)}
    facts["tokens"] = int(value.vocabulary.frequencies.sum())
    if isinstance(value, embedkit.Embeddings):
        ngrams = len(value.ngrams.keys) if value.ngrams else 0
        facts |= {"dim": value.dim, "metric": value.metric, "ngrams": ngrams}
    else:
        facts["contexts"] = sum(len(view.labels) for view in value.views)
        facts["cells"] = sum(view.cells.nnz for view in value.views)
    facts["bytes"] = path.stat().st_size
    if not hdf5.is_hdf5(path):
        del facts["version"]
        facts["format"], path = value.recipe.format, Path(path.resolve().name).with_suffix(".h5")
    return facts | {"recipe": asdict(value.recipe), "command": value.recipe.command(str(path))}


def save_and_report(value: "Counts | Embeddings", given: Namespace) -> None:
    value.save(given.output)
    facts = _facts(value, given.output)
    size = f"{facts['dim']:,} dimensions" if "dim" in facts else f"{facts['cells']:,} cells"
    log.info(f"Wrote {given.output}: {facts['words']:,} words, {size}.")
    if suffix_of(given.output.name) in (".txt", ".vec", ".bin", ".csv", ".tsv", ".npz"):
        log.warning("It is HDF5, whatever its name. `embedkit export` writes other formats.")
    if given.json:
        print_json(facts)


def run(given: Namespace) -> None:
    from embedkit.store.hdf5 import is_hdf5

    of_roles = srl.file_facts(given.file) if is_hdf5(given.file) else None
    facts = of_roles or _facts(embedkit.load(given.file), given.file)
    if given.json:
        return print_json(facts)
    command, recipe = facts.pop("command"), facts.pop("recipe")
    shown = facts | recipe if of_roles else facts
    if shown.get("tokens") == 0:  # Imported vectors do not tell.
        del shown["tokens"]
    rows = [(k, f"{v:,}" if isinstance(v, int) else v) for k, v in shown.items() if v is not None]
    if not of_roles:
        rows += [("context", spec) for spec in recipe["context"]]
        rows += [(name, recipe[name]) for name in ("sketch", "weight", "reduce") if recipe[name]]
    print_table(rows)
    print(f"\nTo rebuild it:\n{printable(command)}")
