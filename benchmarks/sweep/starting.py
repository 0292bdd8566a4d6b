"""What takes no input, and so has one size."""

import os
import shutil
from functools import partial

import embedkit
from benchmarks import measure
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.jobs import Part, Sizes, Work
from embedkit.datasets import entry

starting = Part("Without an input", Sizes("", 0, 0))


def _command(name: str, inputs: Inputs, size: int) -> Work:
    return partial(measure.embedkit, name)


for name in ("--help", "methods", "fetch", "demo"):
    starting.job(f"`embedkit {name}`")(partial(_command, name))


@starting.job("`fetch` of a set that is in the cache")
def _(inputs: Inputs, size: int) -> Work:
    os.environ["EMBEDKIT_CACHE"] = str(inputs.folder)
    shutil.copy(inputs.data.set("google"), entry("google").path)
    return partial(embedkit.fetch, "google")
