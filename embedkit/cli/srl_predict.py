from argparse import ArgumentParser, Namespace

from embedkit.cli import arguments, srl
from embedkit.cli.srl_convert import add_target, write
from embedkit.outputs import check_output


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="model.h5")
    add("data", metavar="DATA", help=srl.DATA + "; its argument columns are never read")
    arguments.add_output(parser, "OUT")
    text = "for the whole file (default: given if it marks any, or else predict)"
    add("--predicates", choices=("given", "predict"), help=text)
    add("--inference", metavar="SPEC", help="default: the one that the model was trained with")
    add_target(parser, required=False)
    srl.add_reading(parser)
    arguments.add_threads_and_seed(parser)


def run(given: Namespace) -> None:
    from embedkit.srl import formats, load

    check_output(given.output, [given.model, given.data, given.sentences or ""])
    model, data = load(given.model), srl.read(given.data, given, arguments=False)
    formats.target(data, given.to)
    options = {name: getattr(given, name) for name in ("predicates", "inference", "threads")}
    write(model.predict(data, **options), given)
