"""The options that several commands share. Their values are checked by the library."""

import os
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import Any


def word(typed: str) -> str:
    """Under an ASCII locale, other letters arrive as undecoded bytes. They are taken for UTF-8."""
    undecoded = any("\udc80" <= letter <= "\udcff" for letter in typed)
    return os.fsencode(typed).decode(errors="replace") if undecoded else typed


def add_output(parser: ArgumentParser, example: str) -> None:
    text = "the file to write; an old one is replaced only once the new one is complete"
    parser.add_argument("-o", "--output", type=Path, required=True, metavar=example, help=text)


def add_threads(parser: ArgumentParser) -> None:
    text = "default: the cores that this process may use"
    parser.add_argument("--threads", type=int, metavar="N", help=text)


def add_seed(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, metavar="N", help="default: 0")


def add_threads_and_seed(parser: ArgumentParser) -> None:
    add_threads(parser)
    add_seed(parser)


def add_machine(parser: ArgumentParser, cluster: bool = False) -> None:
    add_threads(parser)
    add = parser.add_argument_group("large jobs").add_argument
    add("--memory", metavar="SIZE", help="a ceiling, such as 2GB (default: what is available)")
    add("--tmp", metavar="FOLDER", help="for what does not fit (default: $TMPDIR or /var/tmp)")
    if cluster:
        add("--cluster", metavar="ADDRESS", help="run on the workers of this Dask scheduler")


def add_metric(parser: ArgumentParser) -> None:
    text = "cosine, pearson, gamma, kendall or median (default: the one that the file records)"
    parser.add_argument("--metric", metavar="NAME", help=text)


def add_corpus(parser: ArgumentParser) -> None:
    add = parser.add_argument
    text = "a file (gz, bz2, xz, zst or zip too), a folder, a URL or -"
    add("inputs", nargs="+", metavar="INPUT", help=text)
    add("--preset", metavar="NAME", help="a whole recipe: best (default), classic or sketch")
    add = parser.add_argument_group("reading").add_argument
    text = "text, jsonl, csv, parquet, html, wikiextractor, conllu or pairs (default: recognised)"
    add("--format", metavar="NAME", help=text)
    text = "the column of a table (default: text), or form (default) or lemma of CoNLL-U"
    add("--field", type=word, metavar="NAME", help=text)
    add("--encoding", metavar="NAME", help="default: utf-8")
    add("--tokenizer", metavar="NAME", help="words (default) for raw text, or whitespace")
    add("--keep-case", action="store_true", default=None, help="do not lower-case the text")
    add = parser.add_argument_group("counting").add_argument
    add("--min-count", type=int, metavar="N", help="leave out rarer words (default: 5)")
    add("--max-vocab", type=int, metavar="N", help="keep only the N commonest words")
    add("--vocab", metavar="FILE", help="keep just the words of this list, or of this .h5 file")
    add("--context", action="append", metavar="SPEC", help="such as window:size=5; repeats")
    add("--sketch", type=int, metavar="M", help="hash the contexts into M buckets")
    add_seed(parser)
    add_machine(parser, cluster=True)


def add_vectors(parser: ArgumentParser, action: str = "store") -> None:
    add = parser.add_argument_group("vectors").add_argument
    add("--weight", action=action, metavar="SPEC", help="such as ppmi:smoothing=0.75")
    add("--reduce", action=action, metavar="SPEC", help="such as svd:power=0.5, or none")
    add("--dim", action=action, type=int, metavar="N", help="dimensions (default: 300)")
    add("--subwords", action=BooleanOptionalAction, help="n-gram vectors for rare and unseen words")


def options(given: Namespace) -> dict[str, Any]:
    """The library's keyword arguments."""
    return {k: v for k, v in vars(given).items() if k not in ("inputs", "output", "json")}
