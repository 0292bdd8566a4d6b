from argparse import ArgumentParser, Namespace

from embedkit.cli import arguments, tag
from embedkit.cli.terminal import print_json
from embedkit.outputs import check_output
from embedkit.progress import log


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "`embedkit methods` lists the keys of each SPEC."
    add = parser.add_argument
    add("data", metavar="DATA", help=tag.DATA)
    arguments.add_output(parser, "model.h5")
    add("--dev", metavar="DATA", help="score the model on this file, which training never sees")
    add("--model", metavar="SPEC", help="crf (default), semicrf or hmm, as in crf:loss=perceptron")
    add = parser.add_argument_group("features").add_argument
    add("--vectors", metavar="vectors.h5", help="add features from these word vectors")
    add("--vector-dim", type=int, metavar="N", help="keep the vectors' N main axes (default: 100)")
    text = "read this column too, such as the parts of speech for a chunker; repeats"
    add("--feature", action="append", default=[], metavar="COLUMN", help=text)
    tag.add_reading(parser)
    arguments.add_threads_and_seed(parser)


def run(given: Namespace) -> None:
    from embedkit.tagging import score, train
    from embedkit.tagging.scoring import gold_labels

    check_output(given.output, filter(None, [given.data, given.dev, given.vectors]))
    data, dev = tag.read(given.data, given), tag.read(given.dev, given) if given.dev else None
    if dev:
        gold_labels(dev, given.label, given.word)
    names = "label word feature vectors vector_dim model seed threads"
    model = train(data, **{name: getattr(given, name) for name in names.split()})
    model.save(given.output)
    facts = {"output": str(given.output)} | model.facts
    kind = f"types of chunk in {model.scheme}" if model.scheme else "labels"
    log.info(f"Wrote {given.output}: {facts['labels']} {kind}, from {facts['words']:,} words.")
    if dev:
        columns = {"label": dev.label_column(given.label), "word": given.word}
        report = score(dev, model.predict(dev, threads=given.threads, **columns), **columns)
        facts["dev"] = report.as_dict()
        if not given.json:
            print(f"On the development set: {tag.summary(report)}")
    if given.json:
        print_json(facts)
