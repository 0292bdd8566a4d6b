import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils.estimator_checks import check_estimator

from embedkit import sklearn as ours


@pytest.fixture(scope="module")
def documents():
    """Word counts of documents from three topics, and each one's topic."""
    random = np.random.default_rng(0)
    topics, labels = random.dirichlet(np.full(60, 0.2), 3), np.arange(150) % 3
    return sparse.csr_array([random.multinomial(40, topics[label]) for label in labels]), labels


@pytest.mark.parametrize("name", ours.__all__)
def test_passes_the_estimator_checks(name):
    transformer = getattr(ours, name)()
    if "dim" in transformer.get_params():
        transformer.set_params(dim=2)
    results = check_estimator(transformer, on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 30


@pytest.mark.parametrize("name", ours.__all__)
def test_new_rows_get_what_was_learned_from_the_old(name, documents):
    matrix, _ = documents
    transformer = getattr(ours, name)()
    whole = sparse.csr_array(transformer.fit_transform(matrix)).toarray()
    alone = sparse.csr_array(transformer.transform(matrix[[7, 3]].toarray())).toarray()
    np.testing.assert_allclose(alone, whole[[7, 3]], atol=1e-5)


def test_works_in_a_pipeline_under_grid_search(documents):
    steps = [("weight", ours.PPMI()), ("reduce", ours.SVD()), ("label", LogisticRegression())]
    grid = {"weight__smoothing": [0.75, 1], "reduce__dim": np.array([1, 5])}
    search = GridSearchCV(Pipeline(steps), grid, cv=3).fit(*documents)
    assert search.best_params_["reduce__dim"] == 5
    assert search.best_score_ > 0.95


def test_svd_of_a_diagonal_matrix():
    fitted = ours.SVD(dim=2, power=1).fit(np.diag([5, 4, 3, 2, 1]))
    np.testing.assert_allclose(fitted.singular_values_, [5, 4])
    np.testing.assert_allclose(fitted.transform([[0, 4, 0, 0, 0]]), [[0, 4]], atol=1e-6)


@pytest.mark.parametrize("name", ["PPMI", "LocalMI", "Root", "TfIdf"])
def test_a_feature_that_training_never_saw_weighs_nothing(name):
    weighted = getattr(ours, name)().fit([[1, 2, 0], [3, 0, 0]]).transform([[0, 1, 5]])
    assert weighted[0, 2] == 0


def test_the_callers_matrix_is_left_alone():
    matrix = sparse.csr_array(([1.0, 0.0, 2.0, 3.0], [1, 0, 1, 0], [0, 3, 4]), shape=(2, 2))
    np.testing.assert_allclose(ours.Raw().fit_transform(matrix).toarray(), [[0, 3], [3, 0]])
    assert matrix.data.tolist() == [1, 0, 2, 3]


@pytest.mark.parametrize("transformer", [ours.SVD(dim=0), ours.PPMI(smoothing=7)])
def test_a_bad_parameter_is_refused_at_fit(transformer):
    with pytest.raises(ValueError, match="must be"):
        transformer.fit(np.eye(3))
