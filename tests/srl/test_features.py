import csv
import shutil
import subprocess

import h5py
import mmh3
import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC

from embedkit import InputError, UsageError, srl
from embedkit.datasets import bundled
from embedkit.reduction import Reduction
from embedkit.srl import svmlight
from embedkit.srl.export import label_numbers
from embedkit.srl.extraction.vectors import BLOCKS
from embedkit.weighting import Weighting

TRAIN, DEV = bundled("srl-train.conllu"), bundled("srl-dev.conllu")


def table(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def test_a_hashed_column_is_the_murmur_hash_of_the_name(sample):
    found = srl.features(sample[1], templates="head,roleset+voice", buckets=1000, seed=3)
    names = ("roleset+voice=print.01|active", "head=program")
    expected = sorted(mmh3.hash(name, 3, signed=False) % 1000 for name in names)
    assert found.X[[0]].indices.tolist() == [*expected, 1000]


def test_a_feature_map_gives_the_matrix_of_dict_vectorizer(sample, tmp_path):
    vectorizer = DictVectorizer()
    for path, encode in zip(sample, (vectorizer.fit_transform, vectorizer.transform), strict=True):
        found = srl.features(path, feature_map=tmp_path / "map.h5", templates="all")
        templates, every = found.space.extractor.templates, np.arange(len(found))
        values = zip(*(found.atoms[name].spell(every) for name in templates), strict=True)
        expected = encode([dict(zip(templates, row, strict=True)) for row in values])
        order = [vectorizer.vocabulary_[name] for name in found.names[0][:-2]]
        assert (found.X[:, :-2] != expected[:, order]).nnz == 0


def test_a_learner_of_the_users_own_carries_over(sample, sample_vectors):
    learner = LinearSVC().fit(*srl.features(sample[0], vectors=sample_vectors, buckets=5000))
    assert learner.score(*srl.features(sample[1], vectors=sample_vectors, buckets=5000)) > 0.9


def test_real_features_are_scaled_like_binary_ones(sample, sample_vectors, tmp_path):
    options = {"vector_features": list(BLOCKS), "feature_map": tmp_path / "map.h5"}
    reals = srl.features(sample[0], vectors=sample_vectors, **options).reals
    assert 0 <= reals[:, :3].min() < reals[:, :3].max() <= 1
    lengths = np.linalg.norm(reals[:, 3:].reshape(len(reals), len(BLOCKS), -1), axis=2)
    assert lengths.max(axis=0) == pytest.approx(1, abs=0.01)


def test_every_file_holds_the_same_rows(run, sample_vectors, tmp_path):
    for suffix in ("h5", "npz", "svm", "tsv"):
        outcome = run(
            "srl",
            "features",
            DEV,
            "--vectors",
            sample_vectors,
            "--buckets",
            99,
            "-o",
            tmp_path / f"x.{suffix}",
            "--json",
        )
    found = srl.features(DEV, vectors=sample_vectors, buckets=99)
    expected = found.X.toarray()
    assert outcome.json["rows"] == len(expected)
    assert (sparse.load_npz(tmp_path / "x.npz").toarray() == expected).all()
    with h5py.File(tmp_path / "x.h5") as file:
        parts = tuple(file[name][:] for name in ("data", "indices", "indptr"))
        assert (sparse.csr_array(parts, shape=file["shape"][:]).toarray() == expected).all()
        assert file["feature_names"][:].tobytes().decode().split("\n") == found.names[0]
    matrix, numbers = load_svmlight_file(
        tmp_path / "x.svm", n_features=expected.shape[1], zero_based=False
    )
    assert matrix.toarray() == pytest.approx(expected, rel=1e-6)
    labels = {int(row["number"]): row["label"] for row in table(tmp_path / "x.svm.labels.tsv")}
    assert [labels[number] for number in numbers] == found.y.tolist()
    first = table(tmp_path / "x.tsv")[0]
    assert [first[key] for key in ("predicate", "start", "label", "head")] == [
        "2",
        "1",
        "ARG0",
        "program",
    ]


@pytest.mark.skipif(not shutil.which("liblinear-train"), reason="LIBLINEAR is not installed")
def test_liblinear_learns_from_our_svmlight_file(run, tmp_path):
    rows, model, answers = (tmp_path / name for name in ("x.svm", "model", "answers"))
    assert run("srl", "features", DEV, "--buckets", 9999, "-o", rows).status == 0
    subprocess.run(["liblinear-train", "-q", rows, model], check=True)
    subprocess.run(["liblinear-predict", "-q", rows, model, answers], check=True)
    labels = {row["number"]: row["label"] for row in table(tmp_path / "x.svm.labels.tsv")}
    found = [labels[number] for number in answers.read_text().split()]
    assert (srl.features(DEV).y == found).mean() > 0.95


def test_svmlight_numbers_keep_seven_digits():
    matrix = sparse.csr_array(np.array([[1, 0, -0.25, 1200, 3e-9, 0.99999999]], np.float32))
    text = b"".join(svmlight.text(matrix, np.array([0])))
    assert text == b"0 1:1 3:-0.25 4:1200 5:0.000000003 6:1\n"


def test_the_roles_of_propbank_get_different_numbers():
    kinds = (
        "ADJ ADV CAU COM CXN DIR DIS DSP EXT GOL LOC LVB MNR MOD NEG PNC PRD PRP PRR PRX REC TMP"
    )
    bare = [*(f"ARG{n}" for n in "012345A"), "V", *(f"ARGM-{kind}" for kind in kinds.split())]
    names = [prefix + role for prefix in ("", "C-", "R-") for role in bare]
    assert len(set(label_numbers(["NEGATIVE", *names]))) == 1 + len(names)


def test_a_table_keeps_words_as_text(written, tmp_path):
    path = written(
        '1 =1+1 _ X X _ 2 a _ _ _ _ / 2 b _ X X _ 0 a _ _ b.01 V / 3 " _ X X _ 2 a _ _ _ _'
    )
    srl.features(path).save(tmp_path / "x.tsv")
    assert [row["head"] for row in table(tmp_path / "x.tsv")] == ["'=1+1", '"']


@pytest.mark.parametrize(
    "method",
    [{"weight": name} for name in Weighting.known]
    + [{"reduce": name, "dim": 5} for name in Reduction.known],
    ids=str,
)
def test_a_stored_map_repeats_any_weighting_or_reduction(tmp_path, method):
    made = srl.features(TRAIN, feature_map=tmp_path / "map.h5", templates="head,path", **method).X
    assert srl.features(DEV, feature_map=tmp_path / "map.h5").X.shape[1] == made.shape[1]
    assert (made != srl.features(TRAIN, feature_map=tmp_path / "map.h5").X).nnz == 0


def test_options_that_a_stored_map_would_overrule_are_refused(sample_vectors, tmp_path):
    srl.features(TRAIN).save(tmp_path / "train.h5")
    for option in ({"buckets": 7}, {"vectors": sample_vectors}, {"weight": "tfidf"}):
        with pytest.raises(UsageError, match="name a new map"):
            srl.features(DEV, feature_map=tmp_path / "train.h5", **option)


def test_a_stored_map_refuses_another_seed(sample, tmp_path):
    srl.features(sample[1], feature_map=tmp_path / "map.h5", buckets=64)
    with pytest.raises(UsageError, match="made with --seed 0"):
        srl.features(sample[1], feature_map=tmp_path / "map.h5", seed=4)


def test_having_no_predicates_is_told_from_having_no_candidates(written):
    lone = srl.read(written("1 go go V V _ 0 root _ _ go.01 V"))
    with pytest.raises(InputError, match="leaves no candidates"):
        srl.features(lone)
    with pytest.raises(InputError, match="marks no predicates"):
        srl.features(lone[:0])
