"""What the `tag` commands share."""

from argparse import ArgumentParser, Namespace
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from embedkit.tagging import Report, Tagged

DATA = "CoNLL-U, or a file with a word on each line and a blank line after each sentence"
LABEL = "the labels' column: its name, such as xpos, or a number from 1"


def add_reading(parser: ArgumentParser, default: str = "upos, or the last") -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--label", metavar="COLUMN", help=f"{LABEL} (default: {default})")
    text = "the words' column (default: the first, or the second if the first numbers them)"
    add("--word", metavar="COLUMN", help=text)
    text = "conllu or columns (default: recognised), or text for a sentence on each line"
    add("--format", metavar="NAME", help=text)
    add("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")


def read(path: str, given: Namespace) -> "Tagged":
    from embedkit import tagging

    return tagging.read(path, format=given.format, encoding=given.encoding)


def summary(report: "Report") -> str:
    from embedkit.cli import srl

    return f"accuracy {report.accuracy:.2f}" + (
        f", {srl.summary(c)}" if (c := report.chunks) else ""
    )
