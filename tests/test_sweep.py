"""The sweep leaves nothing out, and its rows still run. Nothing is timed here."""

import shutil
from dataclasses import replace

import pytest

from benchmarks.common import Data
from benchmarks.measure import Cost
from benchmarks.sweep import coverage, jobs
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.parts import PARTS
from embedkit.cli import COMMANDS
from embedkit.datasets import bundled

JOBS = [job for part in PARTS.values() for job in part.jobs]
TINY = {"tokens": 3000, "words": 200, "unseen words": 20, "sentences": 10}
# These start processes, train for long or need the standard sets.
SLOW = ("embedkit ", "process", "compare", "evaluate", "srl.train", "skipgram", "inference=")


def test_every_command_call_and_method_has_a_row(monkeypatch):
    monkeypatch.setitem(COMMANDS, "new", "")
    rest = [job for job in JOBS if "Embeddings.to_pandas" not in job.name]
    assert coverage.missing(rest) == ["embedkit new", "Embeddings.to_pandas"]


@pytest.fixture(scope="module")
def inputs(corpus_file, tmp_path_factory):
    data = Data(folder := tmp_path_factory.mktemp("sweep"))
    for name in ("text", "srl"):
        (folder / name).mkdir()
    shutil.copy(corpus_file, data.text("enwiki-4"))
    for suffix in ("conll", "conllu"):
        shutil.copy(bundled(f"srl-train.{suffix}"), folder / "srl" / f"ewt-train.{suffix}")
    return Inputs(data, folder, source_tokens=TINY["tokens"])


@pytest.mark.filterwarnings("ignore::RuntimeWarning:sklearn")
def test_the_quick_rows_run_and_agree_with_their_peers(inputs, monkeypatch):
    monkeypatch.setattr(jobs, "MOST_RUNS", 1)
    peers = set()
    for job in JOBS:
        size = TINY.get(job.sizes.unit)
        if size and not any(part in job.name for part in SLOW):
            peers.add(jobs.run(replace(job, sizes=jobs.Sizes("", size, size)), inputs).small.peer)
    assert peers >= {"gensim", "scikit-learn", "SciPy", "crfsuite"}


def test_a_peer_that_disagrees_stops_the_sweep(inputs):
    peer = jobs.Peer("peer", lambda: 2, int.__eq__)
    with pytest.raises(SystemExit, match="one disagrees with peer"):
        jobs.run(jobs.Job("one", jobs.Sizes("", 1, 10), lambda *_: (lambda: 1, peer)), inputs)


def test_quadratic_growth_and_a_faster_peer_are_flagged(inputs):
    def prepare(inputs, size):
        return lambda: Cost(size**2, 0), jobs.Peer("peer", lambda: Cost(3 * size, 0), lambda *_: 1)

    outcome = jobs.run(jobs.Job("", jobs.Sizes("", 1, 30), prepare), inputs)
    assert (outcome.growth, outcome.flags) == (100, ["slower", "superlinear"])
