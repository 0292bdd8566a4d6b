import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from sklearn.decomposition import PCA

import embedkit
from embedkit import pipeline
from embedkit.reduction.random import Gaussian


@pytest.fixture(scope="module")
def counts(topical_lines):
    return embedkit.count(topical_lines, preset="classic")


def test_each_cell_scores_as_its_own_build_does(counts, pairs_file, analogies_file):
    sets, methods = [pairs_file, analogies_file], ["svd", "gaussian", "cauchy", "hash"]
    result = embedkit.compare(counts, eval=sets, reduce=methods, dim=[4, 12])
    assert [(row.reduce, row.dim) for row in result.rows] == [
        (m, d) for m in methods for d in (4, 12)
    ]
    assert [row.cut_from for row in result.rows] == [12, None] * 3 + [None, None]
    for row in result.rows:
        alone = embedkit.evaluate(embedkit.build(counts, reduce=row.reduce, dim=row.dim), sets)
        assert row.scores == pytest.approx({one.set: one.score for one in alone}, abs=1e-3)
        assert row.seconds > 0 and row.peak_bytes > 0 and row.bytes == 4 * 360 * row.dim


def test_the_bootstrap_tells_real_gaps_from_none(counts, pairs_file):
    methods = ["svd", "svd:power=0.501", "hash"]
    result = embedkit.compare(counts, eval=pairs_file, reduce=methods, dim=3)
    assert [row.behind["pairs"] for row in result.rows] == [False, False, True]
    assert [row.mean_behind for row in result.rows] == [False, False, True]
    assert result.winner.reduce.startswith("svd")


def test_fidelity_needs_no_set_and_equals_dense_oracles(counts, monkeypatch):
    monkeypatch.setattr("embedkit.comparison.fidelity.QUERIES", 10**6)
    result = embedkit.compare(counts, reduce=["pca", "gaussian", "none"], dim=100)
    pca, gaussian, whole = result.rows
    dense = embedkit.build(counts, reduce="none").matrix.toarray()
    projected = embedkit.build(counts, reduce="gaussian", dim=100).matrix
    nearest = [np.argsort(cdist(rows, rows, "cosine"))[:, 1:11] for rows in (dense, projected)]
    recall = np.mean([len(set(a) & set(b)) for a, b in zip(*nearest, strict=True)]) / 10
    assert gaussian.recall == pytest.approx(recall, abs=0.002)
    ratios = pdist(projected) / pdist(dense)
    distortion = np.median(np.abs(ratios / np.median(ratios) - 1))
    assert gaussian.distortion == pytest.approx(distortion, rel=0.1)
    explained = PCA(100, svd_solver="full").fit(dense).explained_variance_ratio_.sum()
    assert pca.variance == pytest.approx(explained, abs=1e-4)
    assert (whole.distortion, whole.recall, whole.variance) == (0, pytest.approx(1, abs=1e-3), 1)
    assert result.winner is whole


def test_outside_vectors_are_scored_on_the_same_items(topical_lines, counts, pairs_file, tmp_path):
    embedkit.export(embedkit.build(topical_lines, dim=5, max_vocab=250), tmp_path / "o", "glove")
    ours, theirs = embedkit.compare(
        counts, eval=pairs_file, reduce="svd", with_=tmp_path / "o"
    ).rows
    shared = theirs.coverage["pairs"]["covered"]
    assert ours.coverage["pairs"]["used"] == shared < ours.coverage["pairs"]["covered"]


def test_it_weighs_once_for_each_weighting_and_leaves_subwords_off(topical_lines, monkeypatch):
    calls, weigh = [], pipeline.weigh
    monkeypatch.setattr(
        pipeline, "weigh", lambda views, r: calls.append(r.weight) or weigh(views, r)
    )
    grid = {"weight": ["log", "mi"], "reduce": ["svd", "hash", "glove"], "dim": [2, 3]}
    rows = embedkit.compare(iter(topical_lines), **grid).rows
    assert (sorted(calls), len(rows)) == (["log", "mi", "none"], 10)
    assert all("--no-subwords" in row.command for row in rows)


def test_one_failing_cell_does_not_lose_the_others(counts, pairs_file, monkeypatch):
    monkeypatch.setattr(Gaussian, "draw", lambda *unused: 1 / 0)
    result = embedkit.compare(counts, eval=pairs_file, reduce=["gaussian", "svd"], dim=5)
    assert [row.error for row in result.rows] == ["division by zero", None]
    assert "failed" in result.table()[1]
    assert result.rows[1].scores["pairs"] > 0.5


def test_subwords_go_to_the_cells_that_can_take_them(topical_lines):
    rows = embedkit.compare(topical_lines, preset="sketch", subwords=True, dim=4).rows
    assert [row.reduce for row in rows if "--no-subwords" in row.command] == ["cauchy"]
    assert all("--sketch 4096" in row.command for row in rows)


def test_with_no_sets_a_tagger_chooses_the_winner(counts, pairs_file, tmp_path):
    files = tmp_path / "train", tmp_path / "dev"
    for path, numbers in zip(files, (range(20), range(20, 40)), strict=True):
        path.write_text("".join(f"{t}{n} {t}\n\n" for t in ("red", "blue") for n in numbers))
    result = embedkit.compare(counts, reduce=["svd", "hash", "cauchy"], dim=8, tag=files)
    svd, hashed, cauchy, none = result.rows
    assert (result.criterion, result.table()[0][-1]) == ("tag score",) * 2
    assert min(svd.tag, none.tag) > 90 and cauchy.tag is None
    for winner, loser in ((svd, hashed), (hashed, svd)):
        winner.tag, loser.tag = 90, 80
        assert result.winner is winner
    judged = embedkit.compare(counts, reduce="svd", dim=8, tag=files, eval=pairs_file)
    assert judged.criterion == "mean similarity score"
