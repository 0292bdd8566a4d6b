from itertools import combinations

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance

from embedkit.metrics import METRICS


def gamma(x, y):
    signs = [np.sign((x[i] - x[j]) * (y[i] - y[j])) for i, j in combinations(range(len(x)), 2)]
    return sum(signs) / np.count_nonzero(signs)


ORACLES = {
    "cosine": lambda x, y: 1 - distance.cosine(x, y),
    "pearson": lambda x, y: stats.pearsonr(x, y).statistic,
    "kendall": lambda x, y: stats.kendalltau(x, y).statistic,
    "gamma": gamma,
    "median": lambda x, y: -np.median(np.abs(x - y)),
}


@pytest.mark.parametrize("name", METRICS)
@pytest.mark.parametrize("others", [1, 12])
@pytest.mark.parametrize(("rate", "dim"), [(0.7, 40), (50, 33)])
def test_equals_its_oracle_with_ties(name, others, rate, dim):
    random = np.random.default_rng(0)
    x, y = (random.poisson(rate, (rows, dim)).astype(np.float32) for rows in (12, others))
    expected = [ORACLES[name](a, b) for a, b in zip(x, np.broadcast_to(y, x.shape), strict=True)]
    np.testing.assert_allclose(METRICS[name](x, y), expected, atol=1e-5)


@pytest.mark.parametrize("name", ["cosine", "pearson", "gamma", "kendall"])
def test_a_zero_row_is_like_nothing(name):
    assert np.isnan(METRICS[name](np.zeros((1, 3)), np.array([[1.0, 2, 3]]))).all()
