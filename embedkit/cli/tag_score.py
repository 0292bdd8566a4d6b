from argparse import ArgumentParser, Namespace

from embedkit.cli import srl, tag
from embedkit.cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("gold", metavar="GOLD", help=tag.DATA)
    parser.add_argument("predicted", metavar="PREDICTED", help="the same words, with other labels")
    tag.add_reading(parser, "the one in which the files differ")


def run(given: Namespace) -> None:
    from embedkit.tagging import score

    gold, predicted = tag.read(given.gold, given), tag.read(given.predicted, given)
    report = score(gold, predicted, label=given.label, word=given.word)
    if given.json:
        return print_json(report.as_dict())
    print(f"accuracy {report.accuracy:.2f} of {report.words:,} words\n")
    each = {f"  {name}": one for name, one in report.labels.items()}
    srl.print_scores({"chunks": report.chunks} | each if report.chunks else report.labels)
