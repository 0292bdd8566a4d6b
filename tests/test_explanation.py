import numpy as np
import pytest

import embedkit

LINES = [["cat", "purrs"]] * 4 + [["dog", "barks"]] * 4 + [["cat", "eats"], ["dog", "eats"]] * 2


@pytest.fixture
def counts_file(tmp_path):
    embedkit.count(LINES, context="window", min_count=1).save(tmp_path / "c.h5")
    return tmp_path / "c.h5"


def test_a_word_is_marked_by_its_local_mutual_information(run, counts_file):
    found = run("explain", counts_file, "Cat", "--json").json
    assert [reason["context"] for reason in found] == ["purrs", "eats"]
    assert [reason["score"] for reason in found] == pytest.approx([4 * np.log(4), 2 * np.log(2)])


def test_two_words_are_explained_by_what_they_share(run, counts_file):
    assert run("explain", counts_file, "cat", "dog").out.split()[3::3] == ["eats"]
    sparse = embedkit.build(counts_file, weight="none", reduce="none")
    assert [(r.context, r.weights) for r in embedkit.explain(sparse, "cat", "dog")] == [
        ("eats", [2, 2])
    ]


def test_reduced_vectors_are_told_how_to_get_counts(run, vectors_file, corpus_file):
    assert f"embedkit count {corpus_file}" in run("explain", vectors_file, "red1").err
