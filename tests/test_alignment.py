from dataclasses import replace

import numpy as np
import pytest
from scipy.linalg import orthogonal_procrustes
from sklearn.preprocessing import normalize

import embedkit


def test_equals_scipys_procrustes_and_finds_the_words_that_moved(
    run, topical_lines, vectors_file, tmp_path
):
    swap = {"red3": "blue30", "blue30": "red3"}
    swapped = [[swap.get(word, word) for word in line] for line in topical_lines]
    reference, other = embedkit.load(vectors_file), embedkit.build(swapped, dim=20)
    other.save(tmp_path / "b.h5")
    moved = run("align", vectors_file, tmp_path / "b.h5", "-o", tmp_path / "out.h5", "--json").json
    assert {one["word"] for one in moved[:2]} == set(swap)
    rotation, _ = orthogonal_procrustes(
        normalize(other.matrix), normalize(reference.lookup(other.words))
    )
    aligned, words = embedkit.load(tmp_path / "out.h5"), [*other.words, "reddish"]
    np.testing.assert_allclose(aligned.lookup(words), other.lookup(words) @ rotation, atol=2e-3)
    assert run("info", tmp_path / "out.h5", "--json").json["command"].startswith("embedkit align")


def test_spaces_that_cannot_be_rotated_are_refused(vectors_file):
    vectors = embedkit.load(vectors_file)
    for other in (
        replace(vectors, matrix=vectors.matrix[:, :5]),
        replace(vectors, metric="median"),
    ):
        with pytest.raises(embedkit.InputError, match=r"dimensions|rotated"):
            embedkit.align(vectors, other)
