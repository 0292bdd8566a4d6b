"""The default build's arithmetic against what the machine can do. Each is the best of five runs."""

import argparse
from collections.abc import Callable
from pathlib import Path
from timeit import repeat

import numpy as np

import embedkit
from benchmarks.common import Data, header, row
from embedkit import pipeline, threads
from embedkit.algebra.lanczos import Krylov
from embedkit.algebra.operator import Operator
from embedkit.algebra.product import PANEL, empty_panel
from embedkit.options import DEFAULT_DIM, for_building
from embedkit.reduction.spectral import SVD


def best(work: Callable[[], object]) -> float:
    return min(repeat(work, number=1, repeat=5))


def peaks() -> tuple[float, float]:
    """The bytes read, and the float32 operations done, in a second on all the threads."""
    count, side = threads.available(), 2048
    arrays, square = np.ones((count, 1 << 26), np.int64), np.ones((side, side), np.float32)
    reading = best(lambda: threads.each(np.max, arrays))
    multiplying = best(lambda: threads.each(square.dot, [square] * count))
    return arrays.nbytes / reading, count * 2 * side**3 / multiplying


def main(data: Data) -> None:
    counts = embedkit.count(data.text("wiki-17m"), tokenizer="whitespace")
    recipe = for_building({}, counts.recipe)
    rows = SVD.parse(str(recipe.reduce)).rows
    matrix = Operator.of(pipeline.weigh(counts.views, recipe).matrix.band(slice(0, rows)))
    bandwidth, flops = peaks()
    panel = empty_panel(rows)
    panel[:] = 1
    print(f"The machine reads {bandwidth / 1e9:.0f} GB/s, and does {flops / 1e9:.0f} GFLOPS.")
    header("Step", "Milliseconds", "GFLOPS", "Of the peak", "GB/s", "Of the bandwidth")

    def show(name: str, seconds: float, operations: float, nbytes: float) -> None:
        speed, flow = operations / seconds, nbytes / seconds
        figures = f"{speed / 1e9:.0f}", f"{speed / flops:.0%}", f"{flow / 1e9:.0f}"
        row(name, f"{1000 * seconds:.0f}", *figures, f"{flow / bandwidth:.0%}")

    stored = sum(a.nbytes for side in (matrix.rows, matrix.columns) for b in side.held for a in b)
    seconds = best(lambda: matrix @ (matrix.T @ panel))
    show("A Aᵀ times a panel", seconds, 4 * PANEL * matrix.rows.nnz, stored)
    space = Krylov(matrix, size := 2 * DEFAULT_DIM, seed=0)
    space.grow(size, lambda done: None)
    basis, coordinates = 4 * rows * size, np.ones((size, DEFAULT_DIM))
    seconds = best(lambda: space._remove(slice(size)))
    show("Taking the basis out of a panel", seconds, basis * PANEL, 2 * basis)
    seconds = best(lambda: space.combine(coordinates))
    show("Vectors from the basis", seconds, basis * DEFAULT_DIM / 2, basis)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=Data.__doc__)
    with threads.using(None):
        main(Data(parser.parse_args().data))
