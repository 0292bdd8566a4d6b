from argparse import ArgumentParser, Namespace

from embedkit.cli import srl
from embedkit.cli.terminal import print_json


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("gold", metavar="GOLD", help=srl.DATA)
    add("predicted", metavar="PREDICTED", help="the same sentences, in any layout of the same kind")
    text = "exact (default), or overlap: a span is right if it shares a word with the gold one"
    add("--match", choices=("exact", "overlap"), default="exact", help=text)
    add(
        "--beta",
        type=float,
        default=1,
        metavar="B",
        help="weigh recall B times as much (default: 1)",
    )
    text = "predict (default) counts extra predicates; given ignores them, as srl-eval.pl does"
    add("--predicates", choices=("given", "predict"), default="predict", help=text)
    add("--phrases", action="store_true", help="score the spans of up2 files, and not their heads")
    srl.add_reading(parser)


def run(given: Namespace) -> None:
    from embedkit.srl import score

    options = {name: getattr(given, name) for name in ("match", "beta", "predicates", "phrases")}
    report = score(
        *(srl.read(path, given, syntax=False) for path in (given.gold, given.predicted)), **options
    )
    if given.json:
        return print_json(report.as_dict())
    scores = {
        "arguments": report,
        **{f"  {role}": one for role, one in report.roles.items()},
        "identification": report.identification,
        "classification": report.classification,
        "predicates": report.predicates,
        "senses": report.senses,
        "arguments and senses (CoNLL-2009)": report.conll2009,
    }
    srl.print_scores(scores, given.beta)
