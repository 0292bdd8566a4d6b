"""Time whole processes and take their peak memory."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_gb: float

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(self.seconds + later.seconds, max(self.peak_gb, later.peak_gb))


def run(*command: object, stdin: Path | None = None, stdout: Path | None = None) -> Cost:
    """Run a command to its end, and stop with its error output if it fails."""
    with ExitStack() as files:
        started = time.perf_counter()
        process = subprocess.Popen(
            [str(part) for part in command],
            stdin=files.enter_context(open(stdin or os.devnull, "rb")),
            stdout=files.enter_context(open(stdout or os.devnull, "wb")),
            stderr=subprocess.PIPE,
        )
        assert process.stderr is not None
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{command} failed:\n{errors.decode(errors='replace')[-2000:]}")
    return Cost(seconds, usage.ru_maxrss * 1024 / 1e9)


def embedkit(*arguments: object, stdout: Path | None = None) -> Cost:
    return run(Path(sys.executable).with_name("embedkit"), *arguments, stdout=stdout)
