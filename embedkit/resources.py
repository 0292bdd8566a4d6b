"""The options that say where a job runs. They never change its result."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypedDict

from embedkit.errors import ClusterError
from embedkit.threads import using
from embedkit.workspace.base import Workspace
from embedkit.workspace.bounded import Bounded
from embedkit.workspace.folder import checked_parent
from embedkit.workspace.memory import parse_size


class Resources(TypedDict, total=False):
    threads: int | None
    memory: str | int | None
    """A ceiling on the process's peak memory, such as "2GB"."""
    tmp: str | os.PathLike[str] | None
    """The folder for what does not fit."""
    cluster: Any
    """A Dask scheduler's address, or a `Client`."""


@contextmanager
def opened(
    given: Resources, inputs: Sequence[str] = (), job: str | None = None
) -> Iterator[Workspace]:
    """A `job` describes the work fully, so that an interrupted run of it can be resumed."""
    ceiling = None if (memory := given.get("memory")) is None else parse_size(memory)
    tmp, scheduler = checked_parent(given.get("tmp")), given.get("cluster")
    with using(given.get("threads")):
        if scheduler is None:
            workspace = Bounded(ceiling, tmp, inputs, job)
        else:
            try:
                from embedkit.workspace.cluster import Cluster
            except ImportError as error:
                raise ClusterError(
                    "--cluster needs Dask. In embedkit's folder, run: pip install '.[cluster]'"
                ) from error
            workspace = Cluster(scheduler, ceiling, tmp)
        with workspace:
            yield workspace
