"""How much memory there is, and how much this process uses."""

import ctypes
import math
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import psutil

from embedkit.errors import UsageError

_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(i?))?b?\s*", re.IGNORECASE | re.ASCII)
CGROUPS, OWN_CGROUPS = Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")


def parse_size(size: str | int) -> int:
    """The bytes in a size such as 500MB, 2GB or 1.5GiB."""
    found = _SIZE.fullmatch(str(size))
    # A bare 8 surely lacks its unit.
    if not found or (not found[2] and float(found[1]) < 1e6):
        raise UsageError(f"--memory takes a size such as 500MB or 8GB, not {size!r}.")
    power = "kmgt".index(found[2].lower()) + 1 if found[2] else 0
    return int(float(found[1]) * (1024 if found[3] else 1000) ** power)


def size_text(nbytes: float) -> str:
    """A size as --memory takes it, rounded up."""
    if nbytes < 1e9:
        return f"{math.ceil(nbytes / 1e6)}MB"
    return f"{math.ceil(nbytes / 1e8) / 10:g}GB"


def resident() -> int:
    """What this process holds, once it has given back what it has freed."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
    return int(psutil.Process().memory_info().rss)


def _container_room() -> Iterator[int]:
    """What each control group around this process has left, counting its file cache as free."""
    for line in OWN_CGROUPS.read_text().splitlines() if OWN_CGROUPS.exists() else ():
        _, controller, own = line.split(":", 2)
        if controller not in ("", "memory"):
            continue
        file, used = ("limit_in_bytes", "total_rss") if controller else ("max", "anon")
        for group in (Path(own), *Path(own).parents):
            folder = CGROUPS / controller / group.relative_to("/")
            limit = folder / f"memory.{file}"
            if limit.exists() and (text := limit.read_text().strip()).isdecimal():
                figures = dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))
                yield int(text) - int(figures.get(used, 0))


def attainable() -> int:
    """A ceiling for this process that leaves the machine, or its container, a little to spare."""
    return resident() + int(0.9 * min([psutil.virtual_memory().available, *_container_room()]))
