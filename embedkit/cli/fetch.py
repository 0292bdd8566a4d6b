from argparse import ArgumentParser, Namespace
from dataclasses import asdict

from embedkit import datasets
from embedkit.cli.terminal import print_json, print_table


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "A name also works wherever a path does. EMBEDKIT_CACHE moves the downloads."
    parser.add_argument("names", nargs="*", default=[], metavar="NAME", help="none lists them all")


def run(given: Namespace) -> None:
    entries = [datasets.entry(name) for name in given.names or datasets.catalogue()]
    for name in given.names:
        datasets.fetch(name)
    places = [str(entry.path) if entry.path.exists() else None for entry in entries]
    found = list(zip(entries, places, strict=True))
    if given.json:
        return print_json([asdict(entry) | {"path": place} for entry, place in found])
    rows = [
        (e.name, f"{e.bytes / 1e3:,.0f}", e.about, e.credit, e.licence, p or "") for e, p in found
    ]
    print_table([("name", "kB", "what", "credit", "licence", "kept at"), *rows], align="<>")
