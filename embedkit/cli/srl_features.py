from argparse import ArgumentParser, Namespace
from pathlib import Path

from embedkit.cli import arguments, srl
from embedkit.cli.terminal import print_json
from embedkit.errors import UsageError
from embedkit.outputs import check_output
from embedkit.progress import log


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "OUT ends in .h5, .npz, .svm (with three tables beside it) or .tsv."
    parser.add_argument("data", metavar="DATA", help=srl.DATA)
    arguments.add_output(parser, "OUT")
    text = "do not read the argument columns, and label every row NEGATIVE"
    parser.add_argument("--unlabelled", action="store_true", help=text)
    srl.add_features(parser)
    add = parser.add_argument_group("columns").add_argument
    text = "give each feature its own column: reuse this map, or make it if there is none"
    add("--feature-map", type=Path, metavar="FILE", help=text)
    add("--buckets", type=int, metavar="N", help="columns to hash into (default: 1048576)")
    add("--weight", metavar="SPEC", help="weight the binary features, as with tfidf")
    add("--reduce", metavar="SPEC", help="reduce the binary features, as with svd")
    add("--dim", type=int, metavar="N", help="the dimensions to reduce to (default: 100)")
    srl.add_reading(parser)
    arguments.add_threads_and_seed(parser)


def run(given: Namespace) -> None:
    from embedkit.srl import export, features
    from embedkit.threads import using

    outputs, stored = export.paths(given.output), given.feature_map
    if stored and stored.resolve() in [path.resolve() for path in outputs]:
        raise UsageError("The feature map and the output must be different files.")
    if given.output.suffix == ".tsv" and (given.weight or given.reduce):
        raise UsageError(export.PLAIN_TABLE)
    for path in outputs + ([stored] if stored and not stored.exists() else []):
        check_output(path, [given.data, given.sentences or "", given.vectors or ""])
    names = ("feature_map", "buckets", "weight", "reduce", "dim")
    options = srl.feature_options(given) | {name: getattr(given, name) for name in names}
    found = features(srl.read(given.data, given, not given.unlabelled), **options)
    with using(given.threads):
        found.save(given.output)
    log.info(f"Wrote {', '.join(map(str, outputs))}: {len(found):,} rows.")
    if given.json:
        columns = None if given.output.suffix == ".tsv" else found.X.shape[1]
        print_json(
            {"output": str(given.output), "rows": len(found), "columns": columns} | found.report
        )
