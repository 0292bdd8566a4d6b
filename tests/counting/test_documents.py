import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer

import embedkit
from embedkit.counting import documents

TEXTS = ["cat sat\ncat ran", "dog ran far", "rare", "cat dog\nsat far far"]
OPTIONS = {"context": "document", "min_count": 2}


def expected(texts, words):
    return CountVectorizer(vocabulary=words).transform(texts).T.toarray()


@pytest.mark.parametrize("block", [1, 3, 1000])
@pytest.mark.parametrize("gap", ["\n\n", "\r\n \r\n\r\n"])
def test_a_lone_file_is_cut_at_blank_lines(tmp_path, monkeypatch, caplog, block, gap):
    monkeypatch.setattr(documents, "BLOCK_PAIRS", block)
    (tmp_path / "a").write_bytes((gap + gap.join(TEXTS) + gap).encode())
    counts = embedkit.count(tmp_path / "a", **OPTIONS)
    assert np.array_equal(counts.matrix.toarray(), expected(TEXTS, counts.words))
    assert "without words is a document, which makes 4" in caplog.text


def test_each_file_of_a_folder_is_a_document_unless_told_otherwise(tmp_path):
    for name, text in zip("abcd", TEXTS, strict=True):
        (tmp_path / name).write_text(text)
    counts = embedkit.count(tmp_path, **OPTIONS)
    assert np.array_equal(counts.matrix.toarray(), expected(TEXTS, counts.words))
    assert counts["far", str(tmp_path / "d")] == 2
    counts = embedkit.count(tmp_path, context="document:unit=line", min_count=2)
    assert np.array_equal(
        counts.matrix.toarray(), expected("\n".join(TEXTS).split("\n"), counts.words)
    )


def test_idf_is_per_word_over_all_documents():
    lists = [text.split() for text in TEXTS]
    vectors = embedkit.build(lists, weight="tfidf", reduce="none", **OPTIONS)
    counts = expected(TEXTS, vectors.words)
    idf = np.log(4 / (counts > 0).sum(axis=1, keepdims=True))
    np.testing.assert_allclose(vectors.matrix.toarray(), counts * idf, rtol=1e-6)
