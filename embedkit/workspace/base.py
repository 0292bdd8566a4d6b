"""What stages ask of a workspace, and the simplest one: this process's memory.

A function that is handed to a workspace may be sent to another machine. So it is a module's own
function, or a `partial` of one, and it takes what it works on from `Held` values.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeAlias, TypeVar

import numpy as np

from embedkit import threads
from embedkit.arrays import Array
from embedkit.progress import Advance
from embedkit.workspace.held import Held, InMemory

Item = TypeVar("Item")
Result = TypeVar("Result")

Arrays: TypeAlias = Sequence[Array]
Job: TypeAlias = Callable[[Item, "Workspace", Advance], Result]
"""A long piece of work, which is given the workspace of the machine that it runs on."""
Runs: TypeAlias = Iterable[Iterable[Arrays]]
"""Each run has a piece for every part of a result."""
Combine: TypeAlias = Callable[[Sequence[Held]], Arrays]
Need: TypeAlias = Callable[[], float]
"""Gives the bytes that some work takes on the threads that it now has."""
Scratch: TypeAlias = Callable[[], Array]
"""Gives an array for reading and writing, which is to be let go of soon."""

# Enough to hide the cost of a call, and few enough for temporaries to stay in the cache.
BLOCK_CELLS = 1 << 18
SHARD_BYTES = 1 << 29
# The pieces of a part are combined early if this many wait.
FAN_IN = 16
# A fixed number, so that sums do not depend on the threads.
BANDS = 4


class Workspace:
    is_local = True
    working_bytes = 1 << 29
    """What one job may spend on its own buffers."""

    def block_size(self, total: float) -> float:
        """How many of a matrix's cells make a block."""
        return BLOCK_CELLS

    def shard_size(self, total: int) -> int:
        """How many of an input's bytes one job reads."""
        return SHARD_BYTES

    def job_size(self, total: int) -> int:
        """How many of a matrix's bytes one job takes, if it needs a buffer as large."""
        return self.working_bytes

    def bands(self, blocks: Sequence[Held]) -> list[Sequence[Held]]:
        """A few groups of blocks, for work whose result is as large for a group as for a block."""
        return [blocks[span] for span in threads.spans(len(blocks), -(-len(blocks) // BANDS))]

    def hold(self, arrays: Arrays) -> Held:
        return InMemory(arrays)

    def scratch(self, shape: tuple[int, int]) -> Scratch:
        """Room for a float32 array."""
        return partial(np.asarray, np.empty(shape, np.float32))

    def expect(self, need: Need, likely: Need | None = None) -> None:
        """Refuse now if there will be no room for this. The need may yet grow to `likely`."""

    def make_room(self, nbytes: float) -> None:
        """Keep this much memory free from now on, for arrays that are not held."""

    def recall(self, step: str) -> Any:
        """What an interrupted run recorded for this step, or None."""

    def record(self, step: str, value: Any, replaces: Iterable[str] = ()) -> None:
        """Offer a later run this tree of lists, JSON values and `Held` arrays."""

    def collect(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Bring each result here, in order."""
        return threads.stream(work, items)

    def make(self, work: Callable[[Item], Arrays], items: Iterable[Item]) -> Iterator[Held]:
        """Hold each result where it was made."""
        return threads.stream(lambda item: self.hold(work(item)), items)

    def fill(
        self, work: Callable[[Held, Array], None], parts: Iterable[tuple[Held, Array]]
    ) -> None:
        """Let the work write each part's result into the array that comes with it."""
        threads.each(lambda part: work(*part), parts)

    def run(
        self, step: str, job: Job[Item, Any], items: Sequence[tuple[Item, int]], advance: Advance
    ) -> list[Any]:
        """Do the job for each item, which comes with its size. The results stay where they are."""
        done = self.recall(step) or []
        advance(sum(size for _, size in items[: len(done)]))
        for item, _ in items[len(done) :]:
            done.append(job(item, self, advance))
            self.record(step, done)
        return done

    def shuffle(
        self,
        step: str,
        split: Job[Item, Runs],
        items: Sequence[tuple[Item, int]],
        combine: Combine,
        parts: int,
        advance: Advance = lambda amount: None,
    ) -> list[Held]:
        """Split each item into runs, and combine the pieces of each part in the items' order.

        Combining is associative, and leaves a lone piece as it is. A nameless step is not recorded.
        """
        nothing: list[list[Held]] = [[] for _ in range(parts)]
        done, waiting = self.recall(step) or (0, nothing)
        advance(sum(size for _, size in items[:done]))

        def settle(pieces: list[Held]) -> None:
            pieces[:] = [self.hold(combine(pieces))]

        for number, (item, _) in enumerate(items[done:], done + 1):
            for run in split(item, self, advance):
                for pieces, piece in zip(waiting, run, strict=True):
                    pieces.append(self.hold(piece))
                threads.each(settle, filter(_overdue, waiting))
            if number == len(items):
                threads.each(settle, [pieces for pieces in waiting if len(pieces) > 1])
            if step:
                self.record(step, [number, waiting])
        return [whole for [whole] in waiting]


def _overdue(pieces: list[Held]) -> bool:
    # Waiting until the new pieces outweigh the first keeps the work linear in all of them.
    first, *others = (piece.lengths[0] for piece in pieces)
    return len(pieces) >= FAN_IN and sum(others) >= first


MEMORY = Workspace()
