"""A stranger can write any arrays with true checksums. None may reach a kernel unchecked."""

import contextlib
import json

import h5py
import numpy as np
import pytest

import embedkit
from embedkit import InputError, srl, tagging
from embedkit.datasets import bundled
from embedkit.store import records

SPANS, HEADS = bundled("srl-dev.conll"), bundled("srl-dev.conllu")
# These may lose a row or a column and still fit the rest, or else NumPy alone reads them.
FREE = ("centroids", "common", "noise", "contexts/vectors", "axes", "offset", "singular_values")


def alterations(value):
    """Each comes with whether it must be refused."""
    if isinstance(value, list):
        yield value[1:], False
        return
    for axis in range(value.ndim):
        yield np.delete(value, np.s_[:1], axis), value.shape[axis] > 0
    yield value.astype(np.int16), True
    if value.dtype.char in "ilI":
        yield np.full_like(value, 10**9), value.size > 0


def data_sets(key, entry):
    if isinstance(entry, dict) and "record" in entry:
        for name, part in entry["fields"].items():
            yield from data_sets(f"{key}/{name}", part)
    elif isinstance(entry, dict):
        yield key, entry


def altered_copies(path, under):
    group = under.partition("/")[0]
    with h5py.File(path) as file:
        contents = json.loads(file[f"{group}/contents"][0])
        chosen = (pair for pair in data_sets(group, contents) if pair[0].startswith(under))
        found = [(key, entry, file[key][()]) for key, entry in chosen]
    assert found
    original = path.read_bytes()
    for key, entry, value in found:
        before = dict(entry)
        value = [text.decode() for text in value] if "strings" in entry else value
        for other, wrong in alterations(value):
            path.write_bytes(original)
            with h5py.File(path, "r+") as file:
                del file[key]
                entry |= records._write(file, key, other)
                file[f"{group}/contents"][0] = json.dumps(contents)
            yield key, wrong and not key.endswith(FREE)
        entry |= before


def check_each_alteration(path, under, use):
    use(path)
    accepted = []
    for key, wrong in altered_copies(path, under):
        with contextlib.suppress(InputError):
            use(path)
            accepted += [key] * wrong
    assert not accepted


@pytest.fixture(scope="module")
def vectors():
    return embedkit.build([list(one.words) for one in srl.read(SPANS)], dim=4, min_count=1)


@pytest.mark.parametrize(
    ("model", "under"),
    [
        ("network:width=4,epochs=1", "model"),
        ("bayes:stages=2", "model/scorer"),
        ("lattice", "model/scorer"),
        ("semicrf:width=4,epochs=1", "model/fi"),  # The field and the finder.
        ("bilstm:width=4,layers=1,epochs=1", "model/weights"),
    ],
)
def test_an_altered_role_labeller_is_refused(tmp_path, vectors, model, under):
    if "bilstm" in model:
        pytest.importorskip("torch")
    data = srl.read(SPANS)[:3]
    options = {"vectors": vectors, "inference": "rerank"} if "network" in model else {}
    srl.train(data, model=model, threads=1, **options).save(tmp_path / "model.h5")
    check_each_alteration(
        tmp_path / "model.h5",
        under,
        lambda path: srl.load(path).predict(data, predicates="predict", threads=1),
    )


@pytest.mark.parametrize("model", ["crf:width=4,epochs=1,order=2", "hmm"])
def test_an_altered_tagger_is_refused(tmp_path, vectors, model):
    used = None if model == "hmm" else vectors
    tagging.train(HEADS, label="xpos", model=model, vectors=used).save(tmp_path / "model.h5")
    check_each_alteration(
        tmp_path / "model.h5", "model", lambda path: tagging.load(path).tag([["The", "zebras"]])
    )


@pytest.mark.parametrize("reduce", ["pca", "hash", "skipgram:epochs=1"])
def test_an_altered_feature_map_is_refused(tmp_path, reduce):
    data = srl.read(SPANS)[:3]
    srl.features(data, feature_map=tmp_path / "map.h5", templates="head,path", reduce=reduce, dim=2)
    check_each_alteration(
        tmp_path / "map.h5", "map", lambda path: srl.features(data, feature_map=path).X
    )
