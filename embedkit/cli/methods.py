from argparse import ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

from embedkit.cli.terminal import print_json, print_table
from embedkit.spec import Method, limits, spell


def add_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "A method is given as NAME or NAME:key=value,key=value."


def _describe(method: type[Method]) -> dict[str, Any]:
    keys = [
        {"key": f.name, "default": f.default, "values": limits(f), "help": f.metadata["help"]}
        for f in fields(method)
    ]
    return {"kind": method.family, "name": method.name, "summary": method.summary(), "keys": keys}


def run(given: Namespace) -> None:
    from embedkit.counting import Context
    from embedkit.reduction import Reduction
    from embedkit.srl.candidates import Pruning
    from embedkit.srl.inference import Inference
    from embedkit.srl.sequential import Sequential
    from embedkit.tagging.designs import Design
    from embedkit.weighting import Weighting

    families = {
        "--context": Context.known,
        "--weight": Weighting.known,
        "--reduce": Reduction.known,
        "--prune": Pruning.known,
        "--model": Sequential.known,
        "--inference": Inference.known,
        "tag train --model": Design.known,
    }
    methods = [(flag, _describe(one)) for flag, known in families.items() for one in known.values()]
    if given.json:
        return print_json([method for _, method in methods])
    for flag, method in methods:
        print(f"{flag} {method['name']}\n  {method['summary']}")
        print_table(
            (f"    {key['key']}={spell(key['default'])}", f"{key['help']} ({key['values']})")
            for key in method["keys"]
        )
        print()
