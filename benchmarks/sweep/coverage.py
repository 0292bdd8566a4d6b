"""What must have a row: every command, public call, method and format."""

import inspect
import re
from collections.abc import Iterable, Iterator

import embedkit
from benchmarks.sweep.jobs import Job
from embedkit import sklearn, srl, tagging, torch
from embedkit.cli import COMMANDS
from embedkit.counting import Context
from embedkit.metrics import METRICS
from embedkit.options import PRESETS
from embedkit.reduction import Reduction
from embedkit.srl.candidates import Pruning
from embedkit.srl.inference import Inference
from embedkit.srl.labellers.base import Design
from embedkit.store.export import DENSE_FORMATS, SPARSE_FORMATS
from embedkit.tagging.designs import Design as TaggerDesign
from embedkit.weighting import Weighting

# Methods that only embedkit's own modules call, and that the manual does not show.
INTERNAL = {
    "Embeddings": {"check_portable", "chunks", "require", "rows"},
    "Counts": set(),
    "Model": {"admit", "check", "labeller", "read", "scored", "write"},
    "Features": {"untransformed"},
    "Tagger": {"admit", "column", "write"},
}


def _is_method(member: object) -> bool:
    return inspect.isfunction(member) or inspect.ismethod(member)


def _wanted() -> Iterator[str]:
    yield from (f"embedkit {command}" for command in COMMANDS)
    for module in (embedkit, sklearn, srl, tagging, torch):
        prefix = "" if module is embedkit else f"{module.__name__.removeprefix('embedkit.')}."
        for name in module.__all__:
            value = getattr(module, name)
            if module is sklearn or inspect.isfunction(value):
                yield prefix + name
            elif name in INTERNAL:  # Other classes are errors, or values that the calls give.
                for method, _ in inspect.getmembers(value, _is_method):
                    if not method.startswith("_") and method not in INTERNAL[name]:
                        yield f"{name}.{method}"
    choices: dict[str, Iterable[str]] = {
        "context=": Context.known,
        "weight=": Weighting.known,
        "reduce=": Reduction.known,
        "preset=": PRESETS,
        "metric=": METRICS,
        "to=": [*DENSE_FORMATS, *SPARSE_FORMATS],
        "from ": DENSE_FORMATS,
        "prune=": Pruning.known,
        "model=": Design.known,
        "inference=": Inference.known,
        "tagger ": TaggerDesign.known,
    }
    yield from (key + name for key, names in choices.items() for name in names)


def missing(jobs: Iterable[Job]) -> list[str]:
    covered = {name for job in jobs for name in re.findall("`(.+?)`", job.name)}
    return [name for name in _wanted() if name not in covered]
