"""From the options that a user gave to a complete, checked recipe."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from embedkit.arrays import as_list
from embedkit.counting import Context
from embedkit.errors import SEEDS, UsageError, check_range, did_you_mean
from embedkit.files import check_encoding
from embedkit.metrics import AS_COSINE
from embedkit.progress import log
from embedkit.recipe import Recipe, flag
from embedkit.reduction import Reduction, Unreduced
from embedkit.resources import Resources
from embedkit.text.conllu import FIELDS
from embedkit.text.listing import FORMATS, RUNNING_TEXT, WITH_FIELDS
from embedkit.text.tokenizers import TOKENIZERS
from embedkit.weighting import Raw, TfIdf, Weighting


class Options(Resources, total=False):
    """The keyword arguments of `build` and `count`. None is the same as leaving one out."""

    preset: str | None
    format: str | None
    field: str | None
    encoding: str | None
    tokenizer: str | None
    keep_case: bool | None
    min_count: int | None
    max_vocab: int | None
    vocab: str | os.PathLike[str] | None
    context: str | Context | Sequence[str | Context] | None
    sketch: int | None
    weight: str | Weighting | None
    reduce: str | Reduction | None
    dim: int | None
    subwords: bool | None
    seed: int | None


PRESETS: dict[str, Options] = {
    "best": {
        "context": [
            "window:size=7,decay=harmonic,subsample=3e-5,max_columns=50000",
            "position:size=2,mix=0.5,max_columns=15000",
        ],
        "weight": "root",
        "reduce": "svd:power=0.3,rows=20000",
        "subwords": True,
    },
    "classic": {
        "context": "window:size=5,decay=linear",
        "weight": "ppmi:smoothing=0.75",
        "reduce": "svd:power=0.5",
        "subwords": False,
    },
    "sketch": {"context": "window:size=5", "weight": "ppmi", "reduce": "none", "subwords": False},
}
DEFAULT_DIM = 300
MAX_DIM = 10_000
# Under --preset sketch, --dim is the buckets, unless a reduction follows and needs it.
BUCKETS_TO_REDUCE = 4096
RANGES = {
    "min_count": (0, 2**62),
    "max_vocab": (1, 2**31),
    "sketch": (1, 2**22),
    "dim": (1, MAX_DIM),
    "seed": SEEDS,
}
CHOICES = {
    "preset": list(PRESETS),
    "tokenizer": list(TOKENIZERS),
    "format": list(FORMATS),
}
VECTOR_OPTIONS = ("weight", "reduce", "dim", "subwords")


def _stored(name: str, value: Any) -> Any:
    """One option, checked, in the form that a recipe stores."""
    if name not in Options.__annotations__:
        raise UsageError(
            f"There is no option {name!r}.{did_you_mean(name, Options.__annotations__)}"
        )
    if name in RANGES:
        return check_range(flag(name), value, *RANGES[name])
    if name in CHOICES and value not in CHOICES[name]:
        raise UsageError(f"There is no {name} {value!r}. Choose from {', '.join(CHOICES[name])}.")
    match name:
        case "context":
            specs = value if isinstance(value, list | tuple) and value else [value]
            return tuple(str(Context.parse(spec)) for spec in specs)
        case "weight":
            return str(Weighting.parse(value))
        case "reduce":
            return str(Reduction.parse(value))
        case "encoding":
            return check_encoding(value)
        case "field":
            return str(value)
        case "vocab":
            return os.fspath(value)
        case "keep_case" | "subwords":
            return bool(value)
    return value


def checked(options: Options) -> dict[str, Any]:
    """The options that were given, and that decide the result."""
    given = (item for item in options.items() if item[0] not in Resources.__annotations__)
    return {name: _stored(name, value) for name, value in given if value is not None}


def for_counting(options: Options, inputs: Sequence[str], format: str) -> Recipe:
    """The recipe for counting a corpus in this format."""
    given = checked(options)
    preset = given.get("preset", Recipe.preset)
    reduced = given.get("reduce", Unreduced.name) != Unreduced.name
    buckets = BUCKETS_TO_REDUCE if reduced else given.get("dim", DEFAULT_DIM)
    chosen = {
        **checked({"context": "pairs"} if format == "pairs" else PRESETS[preset]),
        "sketch": buckets if preset == "sketch" else None,
        "min_count": 0 if "vocab" in given else Recipe.min_count,
        "format": format,
        **given,
        **dict.fromkeys(VECTOR_OPTIONS),
    }
    recipe = Recipe(**chosen, inputs=tuple(inputs), hash_seed=given.get("seed", Recipe.seed))
    if recipe.sketch and recipe.sketch < len(recipe.context):
        raise UsageError(f"--sketch must give each of the {len(recipe.context)} contexts a bucket.")
    if format != "text" and not inputs:
        raise UsageError(f"Token lists are text. The format {format} is for files.")
    if recipe.field and format not in WITH_FIELDS:
        raise UsageError(
            f"--field picks a column, but the input is {format}. If it is a table, name its format "
            "with --format."
        )
    if recipe.field and format == "conllu" and recipe.field not in FIELDS:
        raise UsageError(f"CoNLL-U has no field {recipe.field!r}. Choose {' or '.join(FIELDS)}.")
    for context in map(Context.parse, recipe.context):
        if ("text" if format in RUNNING_TEXT else format) not in context.formats:
            raise UsageError(
                f"The context {context.name} needs {' or '.join(context.formats)} input, but this "
                f"is {format}. Choose another context, or name the format with --format."
            )
    return recipe


def check_against_counts(options: Options, counted: Recipe) -> None:
    """Refuse the options that would need the text to be counted again."""
    given = checked(options)
    for name, value in given.items():
        if name not in (*VECTOR_OPTIONS, "preset", "seed") and value != getattr(counted, name):
            fixed = " and ".join(map(str, as_list(getattr(counted, name))))
            raise UsageError(
                f"The counts were made with {name} = {fixed}, so {flag(name)} "
                "cannot change it. Leave the option out, or count the text again."
            )
    preset = given.get("preset", counted.preset)
    if preset == "sketch" and not counted.sketch:
        raise UsageError("These counts are exact, not a sketch. Count with --preset sketch.")
    if preset != counted.preset and checked(PRESETS[preset])["context"] != counted.context:
        log.info(f"The contexts are those of the counts, not those of --preset {preset}.")


def takes_subwords(method: Reduction, weight: str | Weighting | None) -> bool:
    raw = weight is not None and isinstance(Weighting.parse(weight), Raw)
    return not isinstance(method, Unreduced) and method.metric(raw) in AS_COSINE


def _required_by(method: Reduction, given: dict[str, Any], sketch: int | None) -> dict[str, Any]:
    """The options that a reduction fixes. The preset gives way to them, but the user is refused."""
    required: dict[str, Any] = {}
    if isinstance(method, Unreduced):
        if given.get("dim", sketch) != sketch:
            size = f"the sketch's {sketch:,} buckets" if sketch else "all the contexts"
            raise UsageError(f"With no --reduce method, --dim has no effect: vectors keep {size}.")
        if sketch and sketch > MAX_DIM:
            raise UsageError(f"A sketch of more than {MAX_DIM:,} buckets needs a --reduce method.")
        required["dim"] = None
    if method.takes_counts:
        if given.get("weight", Raw.name) != Raw.name:
            raise UsageError(f"{method.name} has its own loss on the raw counts. Drop --weight.")
        required["weight"] = Raw.name
    if not takes_subwords(method, given.get("weight")):
        if given.get("subwords"):
            raise UsageError(
                f"Subwords need reduced vectors that cosine suits, and {method.name} does not give "
                "them. Drop --subwords, or use a reduction such as svd."
            )
        required["subwords"] = False
    return required


def for_building(options: Options, counted: Recipe) -> Recipe:
    """The recipe for making vectors from counts."""
    given = checked(options)
    chosen = {**checked(PRESETS[given.get("preset", counted.preset)]), "dim": DEFAULT_DIM, **given}
    chosen |= _required_by(Reduction.parse(chosen["reduce"]), given, counted.sketch)
    documents = any(Context.parse(spec).columns_are_documents for spec in counted.context)
    if documents and counted.sketch and chosen["weight"] == TfIdf.name:
        raise UsageError("tfidf counts documents, which a sketch merges. Use --reduce hash.")
    names = (*VECTOR_OPTIONS, "preset", "seed")
    return replace(counted, **{name: chosen[name] for name in names if name in chosen})
