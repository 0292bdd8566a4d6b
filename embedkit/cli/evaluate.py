from argparse import ArgumentParser, Namespace
from dataclasses import asdict

import embedkit
from embedkit.cli import arguments
from embedkit.cli.terminal import figure, print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("vectors", metavar="vectors.h5")
    add("sets", nargs="+", metavar="SET", help="word pairs with ratings, or analogies")
    arguments.add_metric(parser)
    add("--compose", action="store_true", help="also score pairs with unseen words, by subwords")
    add("--analogy", default="3cosadd", metavar="RULE", help="3cosadd (default) or 3cosmul")
    text = "ask and answer analogies among the N commonest words (default: %(default)s)"
    add("--candidates", type=int, default=30_000, metavar="N", help=text)
    add("--encoding", default="utf-8", metavar="NAME", help="of the sets (default: utf-8)")
    arguments.add_threads_and_seed(parser)


def run(given: Namespace) -> None:
    from embedkit.store import load_vectors

    options = {k: v for k, v in vars(given).items() if k not in ("vectors", "json")}
    scores = embedkit.evaluate(load_vectors(given.vectors), **options)
    if given.json:
        return print_json([asdict(score) for score in scores])
    rows: list[tuple[object, ...]] = [("set", "kind", "score", "95% interval", "used", "total")]
    for one in scores:
        interval = " to ".join(map(figure, one.interval or ()))
        rows.append((one.set, one.kind, figure(one.score), interval, one.used, one.total))
        rows += [(f"  {s.section}", "", figure(s.score), "", s.used, s.total) for s in one.sections]
    print_table(rows, align="<<>>>>")
