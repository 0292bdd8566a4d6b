import numpy as np
import pytest

import embedkit
from embedkit.mapping import Weigher
from embedkit.weighting import Weighting

n = np.random.default_rng(0).poisson(0.8, (30, 20)).astype(float)
row, column, total = n.sum(1, keepdims=True), n.sum(0), n.sum()

with np.errstate(divide="ignore", invalid="ignore"):
    FORMULAS = {
        "none": n,
        "log": np.log(1 + n),
        "probability": n / row,
        "tfidf": n * np.log(30 / (n > 0).sum(0)),
        "ppmi": np.maximum(0, np.log(n * total / (row * column))),
        "ppmi:smoothing=0.75,shift=2": np.maximum(
            0, np.log(n * (column**0.75).sum() / (row * column**0.75)) - np.log(2)
        ),
        "mi": n * np.log(n * total / (row * column)),
        "odds": np.log((n + 0.5) * (total - row - column + n + 0.5))
        - np.log((row - n + 0.5) * (column - n + 0.5)),
        "root": np.sqrt(n) / (row**0.25 * column ** (0.25 * 0.85)),
    }


def test_every_weighting_has_an_oracle():
    assert set(Weighting.known) <= set(FORMULAS)


@pytest.mark.parametrize("spec", FORMULAS)
def test_equals_its_formula_on_a_dense_matrix(spec, monkeypatch):
    monkeypatch.setattr("embedkit.workspace.base.BLOCK_CELLS", 50)
    weighted = Weigher.fit(spec, n).apply(n)
    np.testing.assert_allclose(weighted.toarray(), np.where(n > 0, FORMULAS[spec], 0), atol=1e-6)
    assert weighted.data.all()


@pytest.mark.parametrize(
    ("spec", "ab", "ba"),
    [("ppmi", np.log(2), np.log(2)), ("ppmi:smoothing=0.75", 0.783539, 0.610253)],
)
def test_ppmi_of_a_worked_example(spec, ab, ba):
    options = {"context": "window:size=1", "min_count": 1, "reduce": "none"}
    vectors = embedkit.build([list("abcba")], weight=spec, **options)
    expected = [[0, ab, 0], [ba, 0, ba], [0, ab, 0]]
    np.testing.assert_allclose(vectors.matrix.toarray(), expected, atol=1e-6)
