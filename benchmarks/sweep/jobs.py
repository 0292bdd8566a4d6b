"""What a row of the sweep is, and how it is timed."""

import gc
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.measure import Cost
from benchmarks.sweep.inputs import Inputs

# Quick work is repeated until it has taken so long, and its best time counts.
ENOUGH_SECONDS, MOST_RUNS = 0.1, 20
# Only work that takes longer than this is trusted to a single run.
ONCE_SECONDS = 0.7
# Ten times the input may take this many times as long, for sorting and for leaving the cache.
MOST_GROWTH = 15
AIM = 2

Work = Callable[[], Any]
"""A call to time, or one that runs a whole process and gives its `Cost`."""


class Peer(NamedTuple):
    name: str
    work: Work
    agrees: Callable[[Any, Any], object]
    """Given our result and the peer's."""
    costly: bool = False
    """Whether there is time for it on the small input only."""


class Sizes(NamedTuple):
    unit: str
    small: int
    large: int


Race = tuple[Work, Peer | None]
Prepare = Callable[[Inputs, int], Work | Race]


@dataclass(frozen=True)
class Job:
    name: str
    """It has in backticks each command, call or method that it covers."""
    sizes: Sizes
    prepare: Prepare
    """Makes the input of a size, which is not timed."""


@dataclass(frozen=True)
class Part:
    title: str
    sizes: Sizes
    jobs: list[Job] = field(default_factory=list)

    def job(self, name: str, sizes: Sizes | None = None) -> Callable[[Prepare], None]:
        return lambda prepare: self.jobs.append(Job(name, sizes or self.sizes, prepare))


def round_trip(save: Callable[[Path], None], load: Callable[[Path], Any], path: Path) -> Any:
    save(path)
    return load(path)


class Timing(NamedTuple):
    ours: Cost
    peer: str = ""
    theirs: Cost | None = None

    @property
    def lead(self) -> float | None:
        return self.theirs.seconds / self.ours.seconds if self.theirs else None


class Outcome(NamedTuple):
    small: Timing
    large: Timing
    growth: float
    """The time on the large input over that on a tenth of it."""

    @property
    def flags(self) -> list[str]:
        lead = min(filter(None, (self.small.lead, self.large.lead)), default=AIM)
        behind = ["slower"] if lead < 1 else [f"under {AIM}x"] * (lead < AIM)
        return behind + ["superlinear"] * (self.growth > MOST_GROWTH)


def _best(work: Work, least_runs: int = 1) -> tuple[Any, Cost]:
    """The result and the least cost. Only a whole process has a peak of memory."""
    gc.freeze()  # Or a collection of the sweep's own inputs would be timed.
    costs: list[Cost] = []
    while len(costs) < least_runs or (
        len(costs) < MOST_RUNS
        and sum(cost.seconds for cost in costs) < (ENOUGH_SECONDS if costs[1:] else ONCE_SECONDS)
    ):
        started, result = time.perf_counter(), work()
        seconds = time.perf_counter() - started
        costs.append(result if isinstance(result, Cost) else Cost(seconds, 0))
    gc.unfreeze()
    return result, min(costs, key=lambda cost: cost.seconds)


def _timing(job: Job, inputs: Inputs, size: int) -> Timing:
    prepared, small = job.prepare(inputs, size), size == job.sizes.small
    work, peer = prepared if isinstance(prepared, tuple) else (prepared, None)
    result, ours = _best(work, 1 + (size < job.sizes.large and small))  # Kernels load at first.
    if not peer or not (small or (size == job.sizes.large and not peer.costly)):
        return Timing(ours)
    other, theirs = _best(peer.work)
    if not peer.agrees(result, other):
        sys.exit(f"{job.name} disagrees with {peer.name} on {size:,} {job.sizes.unit}.")
    return Timing(ours, peer.name, theirs)


def run(job: Job, inputs: Inputs) -> Outcome:
    _, small, large = job.sizes
    if small == large:
        return Outcome(only := _timing(job, inputs, small), only, 1)
    timed = {
        size: _timing(job, inputs, size) for size in dict.fromkeys([small, large // 10, large])
    }
    growth = timed[large].ours.seconds / timed[large // 10].ours.seconds
    return Outcome(timed[small], timed[large], growth)
