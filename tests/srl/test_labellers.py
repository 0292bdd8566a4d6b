import numpy as np
import pytest
from sklearn.svm import LinearSVC

from embedkit.features.columns import keys_of
from embedkit.features.numbering import UNSEEN, FeatureMap
from embedkit.srl.labellers import SVM, Lattice, NaiveBayes
from embedkit.srl.labellers.layers import Layers, backward, forward
from embedkit.srl.labellers.svm import SHARPNESS
from embedkit.srl.rows import Rows

# The worked example of QasemiZadeh's lecture on SRL: category, head, position, subcategorisation.
RECORDS = ["NP Vinken Left NNPN", "PP board Right NNPN", "NP company Left NN"]
ROLES = np.array([0, 1, 0])


def rows_of(records, known=RECORDS):
    def keys(texts):
        return [keys_of(column) for column in zip(*map(str.split, texts), strict=True)]

    features, count = FeatureMap.of(keys(known)), len(records)
    return Rows(
        features.encode(keys(records)), features.sizes, np.empty((count, 0), "f"), np.arange(count)
    )


def joint(record, **keys):
    return np.exp(
        NaiveBayes(**keys).fit(rows_of(RECORDS), ROLES, 2, 0).scores(rows_of([record]))[0]
    )


def test_three_records_give_a_matrix_of_three_by_nine():
    matrix = rows_of(RECORDS).matrix().toarray()
    lecture = np.array([list("101010100"), list("010101100"), list("100010011")], float)
    assert matrix.shape == (3, 9)
    assert sorted(matrix.T.tolist()) == sorted(lecture.T.tolist())


def test_unsmoothed_naive_bayes_scores_a_sixth():
    assert joint("NP Vinken Left NN", smoothing="none") == pytest.approx([1 / 6, 0])
    assert joint("NP John Left NN", smoothing="none").tolist() == [0, 0]


def test_additive_smoothing_adds_one_for_each_value():
    expected = 2 / 3 * (3 / 4) * (1 / 5) * (3 / 4) * (2 / 4)
    assert joint("NP John Left NN", smoothing="additive", amount=1)[0] == pytest.approx(expected)


@pytest.mark.parametrize("smoothing", ["jelinek-mercer", "backoff"])
def test_smoothing_gives_distributions_and_rescues_an_unseen_word(smoothing):
    counts = np.array([[3.0, 0], [1, 2], [0, 5], [0, 0]])
    likelihoods = NaiveBayes(smoothing=smoothing).likelihoods(counts, counts.sum(axis=0))
    assert likelihoods.min() > 0 and likelihoods.sum(axis=0) == pytest.approx([1, 1])
    first, second = joint("NP John Left NN", smoothing=smoothing)
    assert first > second > 0


def test_the_lattice_backs_off_only_where_it_has_no_data():
    # The second record shares only the least specific distribution with the others.
    known = ["a a a a a a a x", "b b b b b b b x", "b b b b b b b x"]
    scorer = Lattice().fit(rows_of(known, known), np.array([0, 1, 1]), 2, 0)
    found = np.exp(scorer.log_probabilities(rows_of([known[0], "z z z z z z z x"], known)))
    assert found == pytest.approx(np.array([[1, 0], [1 / 3, 2 / 3]]), abs=0.01)


def test_the_svm_finds_the_optimum_of_liblinear():
    random = np.random.default_rng(0)
    columns = (random.integers(5, size=(200, 3)) + np.array([0, 5, 10])).astype(np.int32)
    columns[::7, 1] = UNSEEN
    rows = Rows(columns, np.array([5, 5, 5]), random.random((200, 2), np.float32), np.arange(200))
    labels = (columns[:, 0] + (random.random(200) < 0.2)) % 3
    ours = SVM(cost=0.3, epochs=300).fit(rows, labels, 3, 0).scores(rows) / SHARPNESS
    theirs = LinearSVC(C=0.3, tol=1e-8).fit(rows.matrix(), labels).decision_function(rows.matrix())
    assert ours == pytest.approx(theirs, abs=2e-3)


def test_the_networks_gradients_match_finite_differences():
    random = np.random.default_rng(1)

    def normal(*shape):
        return random.standard_normal(shape).astype(np.float32)

    rows = Rows(np.empty((5, 0), np.int32), np.empty(0), normal(5, 2), np.array([0, 0, 0, 1, 1]))
    layers, sums, errors = (
        Layers(normal(2, 4), normal(3, 4, 4), normal(4), normal(4, 3)),
        normal(5, 4),
        normal(5, 3),
    )
    kept = 2 * (normal(5, 4) > -1).astype(np.float32)
    of_sums, of_layers = backward(layers, rows, forward(layers, rows, sums, kept), errors, kept)
    for values, gradient in zip((sums, *layers), (of_sums, *of_layers), strict=True):
        for place in np.ndindex(values.shape):
            losses = []
            for step in (0.002, -0.004):
                values[place] += step
                losses.append((forward(layers, rows, sums, kept).scores * errors).sum())
            values[place] += 0.002
            assert (losses[0] - losses[1]) / 0.004 == pytest.approx(gradient[place], abs=0.02)
