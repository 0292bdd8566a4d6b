from argparse import ArgumentParser, Namespace

from embedkit.cli import arguments, tag
from embedkit.cli.terminal import print_json
from embedkit.outputs import check_output
from embedkit.progress import log


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="model.h5")
    add("data", metavar="DATA", help=tag.DATA + "; its labels may be missing, and are never read")
    arguments.add_output(parser, "OUT")
    text = "viterbi (default) for the likeliest sequence, or mbr for the fewest expected errors"
    add("--decode", choices=("viterbi", "mbr"), default="viterbi", help=text)
    tag.add_reading(parser, "as in training")
    arguments.add_threads_and_seed(parser)


def run(given: Namespace) -> None:
    from embedkit.tagging import load, write

    check_output(given.output, [given.model, given.data])
    model, data = load(given.model), tag.read(given.data, given)
    options = {name: getattr(given, name) for name in ("label", "word", "decode", "threads")}
    write(model.predict(data, **options), given.output)
    column, words = model.column(data, given.label), len(data.rows)
    log.info(f"Wrote {given.output}: {words:,} words, with their labels in column {column}.")
    if given.json:
        counts = {"sentences": len(data), "words": words, "column": column}
        print_json({"output": str(given.output)} | counts)
