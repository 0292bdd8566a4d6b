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
    text = "on trees: network (default), svm, bayes or lattice; with no parser: crf or semicrf; "
    add("--model", metavar="SPEC", help=text + "or bilstm, which resumes if it is run again")
    add("--inference", metavar="SPEC", help="dp (default), independent, viterbi, ilp or rerank")
    srl.add_features(parser)
    srl.add_reading(parser)
    arguments.add_threads_and_seed(parser)


def run(given: Namespace) -> None:
    from embedkit.srl import read, score, train
    from embedkit.srl.labellers import Labeller
    from embedkit.srl.sequential import BiLSTM
    from embedkit.srl.sequential.base import check_style
    from embedkit.srl.training import design_of

    inputs = [given.data, given.dev, given.sentences, given.vectors]
    check_output(given.output, filter(None, inputs))
    design = design_of(given.model)
    data = srl.read(given.data, given, syntax=design.reads_syntax)
    reading = {"format": given.format, "encoding": given.encoding, "syntax": design.reads_syntax}
    dev = read(given.dev, **reading) if given.dev else None
    if dev:
        check_output(given.output, dev.files)
        if isinstance(design, Labeller) or (not data.spans and data[0].tree):
            dev.require_trees(like=data.spans)
        check_style(dev, data.spans)
        if not any(frame.arguments for frame in dev.frames):
            raise InputError(f"{dev.name} marks no arguments, so --dev has nothing to score.")
    checkpoint = given.output.with_name(f"{given.output.name}.checkpoint")
    options = {"inference": given.inference, "checkpoint": checkpoint} | srl.feature_options(given)
    try:
        model = train(data, model=design, **options)
    except KeyboardInterrupt:
        if isinstance(design, BiLSTM) and checkpoint.exists():
            log.warning(f"The same command will resume from {checkpoint}.")
        raise
    model.save(given.output)
    if isinstance(design, BiLSTM):
        checkpoint.unlink(missing_ok=True)
    facts = {"output": str(given.output)} | model.facts
    size = "weights" if "weights" in facts else "features"
    log.info(f"Wrote {given.output}: {facts['roles']} roles, {facts[size]:,} {size}.")
    if dev:
        report = score(dev, model.predict(dev, threads=given.threads))
        facts["dev"] = report.as_dict()
        if not given.json:
            print(f"On the development set: {srl.summary(report)}")
    if given.json:
        print_json(facts)
