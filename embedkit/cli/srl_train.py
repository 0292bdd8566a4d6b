from argparse import ArgumentParser, Namespace

from embedkit.cli import arguments, srl
from embedkit.cli.terminal import print_json
from embedkit.errors import InputError
from embedkit.outputs import check_output
from embedkit.progress import log


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "`embedkit methods` lists the keys of each SPEC."
    add = parser.add_argument
    add("data", metavar="DATA", help=srl.DATA)
    arguments.add_output(parser, "model.h5")
    add("--dev", metavar="DATA", help="score the model on this corpus, which training never sees")
    add("--model", metavar="SPEC", help="network (default), svm, bayes or lattice")
    add("--inference", metavar="SPEC", help="dp (default), independent, viterbi, ilp or rerank")
    srl.add_features(parser)
    srl.add_reading(parser)
    arguments.add_threads_and_seed(parser)


def run(given: Namespace) -> None:
    from embedkit.srl import read, score, train

    inputs = [given.data, given.dev, given.sentences, given.vectors]
    check_output(given.output, filter(None, inputs))
    data = srl.read(given.data, given)
    dev = read(given.dev, format=given.format, encoding=given.encoding) if given.dev else None
    if dev:
        check_output(given.output, dev.files)
        dev.require_trees(like=data.spans)
        if not any(frame.arguments for frame in dev.frames):
            raise InputError(f"{dev.name} marks no arguments, so --dev has nothing to score.")
    model = train(data, model=given.model, inference=given.inference, **srl.feature_options(given))
    model.save(given.output)
    facts = {"output": str(given.output)} | model.facts
    log.info(f"Wrote {given.output}: {facts['roles']} roles, {facts['features']:,} features.")
    if dev:
        report = score(dev, model.predict(dev, threads=given.threads))
        facts["dev"] = report.as_dict()
        if not given.json:
            print(f"On the development set: {srl.summary(report)}")
    if given.json:
        print_json(facts)
