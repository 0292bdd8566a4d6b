import logging
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import sweep
from benchmarks.common import header, parser, row
from benchmarks.sweep import coverage, jobs
from benchmarks.sweep.inputs import Inputs
from benchmarks.sweep.parts import PARTS


def _short(size: int) -> str:
    return f"{size / 1e6:g}M" if size >= 1e6 else f"{size / 1e3:g}k" if size >= 1e3 else str(size)


def _milliseconds(timing: jobs.Timing) -> str:
    return f"{(spent := 1000 * timing.ours.seconds):,.{int(spent < 10)}f}"


def _cells(job: jobs.Job, outcome: jobs.Outcome) -> list[str]:
    (unit, least, most), (small, large, growth) = job.sizes, outcome
    if least == most:
        return [job.name, "", _milliseconds(small), "", "", "", "", _peak(large), ""]
    leads = ", ".join(f"{one.lead:.1f}x" for one in (small, large) if one.lead)
    times = _milliseconds(small), _milliseconds(large), f"{growth:.1f}"
    sizes, flags = f"{_short(least)}, {_short(most)} {unit}", ", ".join(outcome.flags)
    return [job.name, sizes, *times, small.peer, leads, _peak(large), flags]


def _peak(timing: jobs.Timing) -> str:
    costs = filter(None, (timing.ours, timing.theirs))
    return ", ".join(f"{cost.peak_gb:.2f}" for cost in costs if cost.peak_gb)


options = parser(sweep.__doc__, PARTS)
options.add_argument("--glove", type=Path, help="the folder of GloVe's programs")
options.add_argument("--matching", default="", help="only the rows whose names hold this text")
given, started = options.parse_args(), time.perf_counter()
if missing := coverage.missing(job for part in PARTS.values() for job in part.jobs):
    sys.exit(f"The sweep has no row for: {', '.join(missing)}.")
logging.getLogger("embedkit").setLevel(logging.ERROR)
with TemporaryDirectory() as folder:
    inputs = Inputs(given.data, Path(folder), given.glove)
    for part in map(PARTS.__getitem__, given.only):
        if chosen := [job for job in part.jobs if given.matching in job.name]:
            print(f"\n## {part.title}")
            header("", "Sizes", "Small, ms", "Large, ms", "Growth", "Peer", "Faster", "GB", "Flags")
            for job in chosen:
                row(*_cells(job, jobs.run(job, inputs)))
print(f"\nThe sweep took {time.perf_counter() - started:.0f} s.")
