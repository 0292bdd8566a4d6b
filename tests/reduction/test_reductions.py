import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

import embedkit
from embedkit import metrics
from embedkit.blocks import RowBlocks
from embedkit.mapping import Reducer
from embedkit.reduction import Reduction
from embedkit.table import Table

MATRIX = sparse.random_array((40, 3000), density=0.02, rng=0).toarray()
DENSE = [name for name in Reduction.known if name != "none"]


def table(matrix):
    rows = RowBlocks.of(sparse.csr_array(matrix, dtype=np.float32))
    return Table(rows, [str(column) for column in range(matrix.shape[1])])


def reduce(spec, matrix, dim, seed=0):
    return Reduction.parse(spec).reduce(table(matrix), dim, seed)


def test_pca_equals_scikit_learn_on_old_and_new_rows():
    ours, theirs = (
        Reducer.fit("pca:power=1", MATRIX[:30], 5, 0),
        PCA(5, svd_solver="full").fit(MATRIX[:30]),
    )
    np.testing.assert_allclose(abs(ours.apply(MATRIX)), abs(theirs.transform(MATRIX)), atol=1e-4)


def test_rows_beyond_those_fitted_are_projected():
    axes = np.linalg.svd(MATRIX[:20], full_matrices=False)[2][:5]
    found = reduce("svd:power=1,rows=20", MATRIX, 5)
    np.testing.assert_allclose(abs(found), abs(MATRIX @ axes.T), atol=1e-4)


def test_rows_that_the_first_ones_cannot_reach_are_fitted_too():
    matrix = sparse.block_diag([MATRIX[:20], 2 * MATRIX[20:]]).toarray()
    assert np.array_equal(reduce("svd:rows=20", matrix, 5), reduce("svd", matrix, 5))


@pytest.mark.parametrize("spec", ["gaussian", "sparse", "hash:signed=true"])
def test_projections_meet_the_johnson_lindenstrauss_bound(spec):
    error = 0.2
    dim = int(4 * np.log(len(MATRIX)) / (error**2 / 2 - error**3 / 3))
    ratios = (pdist(reduce(spec, MATRIX, dim)) / pdist(MATRIX)) ** 2
    assert np.abs(ratios - 1).max() < error
    assert ratios.mean() == pytest.approx(1, abs=0.02)


def test_the_cauchy_median_estimates_l1():
    vectors = reduce("cauchy", MATRIX, 4000)
    estimates = -metrics.median(vectors[1:], vectors[:1])
    np.testing.assert_allclose(estimates, squareform(pdist(MATRIX, "cityblock"))[0, 1:], rtol=0.1)


def test_hashing_exact_counts_equals_the_sketch(topical_lines):
    options = {"context": "direction", "weight": "none"}
    hashed = embedkit.build(topical_lines, reduce="hash", dim=50, **options)
    sketched = embedkit.build(topical_lines, sketch=50, reduce="none", **options)
    assert np.array_equal(hashed.matrix, sketched.matrix)
    assert hashed.metric == sketched.metric


def test_select_equals_a_greedy_loop(monkeypatch):
    monkeypatch.setattr("embedkit.reduction.selection.BATCH", 7)
    random = np.random.default_rng(0)
    matrix = np.repeat(random.random((200, 12)), 3, 1) * random.uniform(1, 2, 36)
    matrix += 0.05 * random.random(matrix.shape)
    correlations, kept = np.abs(np.corrcoef(matrix.T)), []
    for column in np.argsort(-matrix.var(0)):
        kept += [column] * bool((correlations[column, kept] <= 0.7).all())
    assert len(kept) == 12
    with_constant = np.hstack([matrix, np.full((200, 1), 9.1)])
    np.testing.assert_allclose(reduce("select", with_constant, 20), matrix[:, kept], rtol=1e-6)


@pytest.fixture(scope="module")
def planted():
    """Dense counts whose logarithm has rank 3, beside the row and column effects."""
    random = np.random.default_rng(0)
    return np.exp(5 + 0.5 * random.normal(size=(30, 3)) @ random.normal(size=(3, 25)))


def test_glove_recovers_the_log_counts(planted):
    fitted = Reducer.fit("glove:epochs=60", planted, 8, 0)
    products = fitted.apply(planted) @ fitted.fitted.contexts.vectors.T
    residual = np.log(planted) - products - fitted.fitted.contexts.biases
    assert (residual - residual.mean(1, keepdims=True)).std() < 0.05 * np.log(planted).std()


def test_skipgram_recovers_shifted_pmi(planted):
    # Levy and Goldberg 2014: this is where the loss has its minimum.
    fitted = Reducer.fit(
        "skipgram:epochs=100,rate=0.02,negatives=2,smoothing=1,subsample=0", planted, 8, 0
    )
    pmi = np.log(planted * planted.sum() / np.outer(planted.sum(1), planted.sum(0)))
    products = fitted.apply(planted) @ fitted.fitted.contexts.vectors.T
    assert np.abs(products - (pmi - np.log(2))).mean() < 0.15 * pmi.std()


@pytest.mark.parametrize("name", DENSE)
def test_the_seed_alone_decides_the_vectors(topical_lines, name, monkeypatch):
    counts = embedkit.count(topical_lines[:500], preset="classic")
    one, same = (embedkit.build(counts, reduce=name, dim=8, threads=n).matrix for n in (1, 3))
    other = embedkit.build(counts, reduce=name, dim=8, seed=1).matrix
    assert np.array_equal(one, same)
    assert np.allclose(one, other, atol=1e-4) == (name in ("svd", "pca", "select"))


@pytest.mark.parametrize("name", [name for name in DENSE if Reduction.known[name].nested])
def test_a_lower_dimension_is_cut_from_a_higher(name):
    cut = Reduction.parse(name).truncate(reduce(name, MATRIX, 35), 7)
    np.testing.assert_allclose(cut, reduce(name, MATRIX, 7), rtol=1e-4, atol=1e-4)
