from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.image import imread
from sklearn.decomposition import PCA
from sklearn.preprocessing import normalize

import embedkit


def test_words_stand_on_their_principal_components(run, vectors_file, tmp_path):
    words = ["red1", "red2", "blue1", "blue2", "green7"]
    places = run("plot", vectors_file, *words, "-o", tmp_path / "map.png", "--json").json
    expected = PCA(2).fit_transform(normalize(embedkit.load(vectors_file).lookup(words)))
    np.testing.assert_allclose(np.abs([[p["x"], p["y"]] for p in places]), abs(expected), atol=1e-4)
    assert imread(tmp_path / "map.png").std() > 0


def test_a_lone_word_brings_its_neighbours_and_none_the_commonest(vectors_file, tmp_path):
    vectors = embedkit.load(vectors_file)
    assert len(embedkit.plot(vectors, tmp_path / "a.svg", "red1")) == 16
    assert list(embedkit.plot(vectors, tmp_path / "a.pdf")) == vectors.words[:100]


def test_words_stay_text_and_are_never_drawn_as_boxes(tmp_path):
    words = ["$x^$", "<script>", "_under", "\U00017000"]
    vectors = embedkit.build([words], min_count=1)
    embedkit.plot(vectors, tmp_path / "map.svg")
    assert set(words) <= set(ElementTree.parse(tmp_path / "map.svg").getroot().itertext())
    with pytest.raises(embedkit.InputError, match=r"\.svg"):
        embedkit.plot(vectors, tmp_path / "map.png")
