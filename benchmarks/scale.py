"""Builds under a memory ceiling, on a growing corpus, and on a cluster. One run each."""

import shutil
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import psutil

import embedkit
from benchmarks import growing, measure, peers
from benchmarks.common import Data, header, row, run_parts
from benchmarks.speed import HARMONIC, PREPARED, check_equal_to_glove, show
from embedkit.inputs import stored_counts
from embedkit.store import load_vectors

CLASSIC = ("--preset", "classic")
LARGE = (*PREPARED, *CLASSIC, "--max-vocab", 400_000)


def check_same_counts(one: Path, other: Path) -> None:
    ours, theirs = stored_counts(one), stored_counts(other)
    for view, twin in zip(ours.views, theirs.views, strict=True):
        blocks = zip(view.cells.blocks(), twin.cells.blocks(), strict=True)
        if view.labels != twin.labels or any((a != b).nnz for a, b in blocks):
            sys.exit("The counts differ.")


def largest_gap(one: Path, other: Path) -> str:
    return f"{np.abs(load_vectors(one).matrix - load_vectors(other).matrix).max():.1g}"


def ceiling(data: Data, folder: Path, glove: Path | None) -> None:
    header("wiki-67m.txt, default recipe", "Seconds", "Peak GB", "Speed", "Largest difference")
    given, outs = (data.text("wiki-67m"), *PREPARED), (folder / "free.h5", folder / "bounded.h5")
    for command in ("count", "build"):
        free = measure.embedkit(command, *given, "-o", outs[0])
        bounded = measure.embedkit(command, *given, "--memory", "2GB", "-o", outs[1])
        if command == "count":
            check_same_counts(*outs)
        show(f"`{command}`", free, None, "")
        show("with `--memory 2GB`", bounded, free, 0 if command == "count" else largest_gap(*outs))


def cooccur(data: Data, folder: Path, glove: Path | None) -> None:
    header("Counting wiki-67m.txt in 1 GB", "Seconds", "Peak GB", "Faster than GloVe")
    corpus, out = data.text("wiki-67m"), folder / "counts.h5"
    peer = peers.count_glove(glove, corpus, folder, memory=1) if glove else None
    if peer:
        show("GloVe `vocab_count` + `cooccur -memory 1`", peer)
    options = *PREPARED, *HARMONIC, "--memory", "1GB"
    show("`count --memory 1GB`", measure.embedkit("count", corpus, *options, "-o", out), peer)
    if peer:
        check_equal_to_glove(out, folder)


@contextmanager
def watching_disk(folder: Path) -> Iterator[list[float]]:
    """Samples of how many more GB are in use."""
    before, done, samples = shutil.disk_usage(folder).used, threading.Event(), [0.0]

    def watch() -> None:
        while not done.wait(0.5):
            samples.append((shutil.disk_usage(folder).used - before) / 1e9)

    threading.Thread(target=watch, daemon=True).start()
    yield samples
    done.set()


def growth(data: Data, folder: Path, glove: Path | None) -> None:
    header("Tokens", "Words", "Seconds", "Seconds per 10M", "Peak GB", "Peak disk GB")
    text, out = folder / "text", folder / "vectors.h5"
    options = *LARGE, "--memory", "8GB", "--tmp", folder
    for tokens in (10**7, 10**8, 10**9):
        growing.write(data.text("wiki-67m"), tokens, text)
        with watching_disk(folder) as disk:
            cost = measure.embedkit("build", text, *options, "-o", out)
        figures = cost.seconds, cost.seconds / tokens * 1e7, cost.peak_gb, max(disk)
        row(f"{tokens:,}", f"{len(embedkit.load(out).words):,}", *(f"{x:.1f}" for x in figures))


def bytes_sent() -> int:
    return sum(link.bytes_sent for link in psutil.net_io_counters(pernic=True).values())


def cluster(data: Data, folder: Path, glove: Path | None) -> None:
    from distributed import LocalCluster

    wiki = data.text("wiki-67m"), *PREPARED
    jobs = {
        "count --preset sketch": ("count", "--preset", "sketch", *wiki),
        "count --preset classic": ("count", *CLASSIC, *wiki),
        "build --preset classic": ("build", *CLASSIC, *wiki),
    }
    header("Job", "Workers", "Seconds", "Client's peak GB", "Network GB", "Speed-up")
    local, out = folder / "local.h5", folder / "out.h5"
    for name, command in jobs.items():
        measure.embedkit(*command, "-o", local)
        costs = []
        for workers in (1, 2):
            options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
            with LocalCluster(
                n_workers=workers, threads_per_worker=1, memory_limit=16e9 / workers, **options
            ) as started:
                where = "--cluster", started.scheduler_address, "-o", out
                measure.embedkit("build", data.text("de-klexikon"), *where)  # Loads the kernels.
                sent = bytes_sent()
                costs.append(cost := measure.embedkit(*command, *where))
                sent = bytes_sent() - sent
            figures = cost.seconds, cost.peak_gb, sent / 1e9, costs[0].seconds / cost.seconds
            row(f"`{name}`", workers, *(f"{x:.2f}" for x in figures))
        if command[0] == "count":
            check_same_counts(local, out)
        else:
            print(f"\nThe vectors differ from a local run's by at most {largest_gap(local, out)}.")


if __name__ == "__main__":
    run_parts(__doc__, ceiling, cooccur, growth, cluster)
