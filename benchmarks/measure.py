"""Time whole processes and take their peak memory."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gb: float

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(self.seconds + later.seconds, max(self.peak_gb, later.peak_gb))


# A child inherits its parent's peak memory, so a small process in between does the measuring.
MEASURE = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e9
print("", time.perf_counter() - started, peak, file=sys.stderr)
sys.exit(status)
"""


def run(*command: object, stdin: Path | None = None, stdout: Path | None = None) -> Cost:
    """Run a command to its end, and stop with its error output if it fails."""
    with open(stdin or os.devnull, "rb") as source, open(stdout or os.devnull, "wb") as sink:
        measured = [sys.executable, "-c", MEASURE, *map(str, command)]
        done = subprocess.run(measured, stdin=source, stdout=sink, stderr=subprocess.PIPE)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    return Cost(*map(float, done.stderr.split()[-2:]))


def embedkit(*arguments: object, stdout: Path | None = None) -> Cost:
    return run(Path(sys.executable).with_name("embedkit"), *arguments, stdout=stdout)
