import subprocess
import sys

import numpy as np
import pytest

import embedkit

torch = pytest.importorskip("torch")

from embedkit.torch import InputLayer, Widths, embedding  # noqa: E402


@pytest.mark.parametrize(
    "listed", [list, lambda words: {w: n for n, w in reversed(list(enumerate(words)))}]
)
def test_rows_follow_the_users_vocabulary(vectors_file, listed):
    vectors = embedkit.load(vectors_file)
    layer = embedding(vectors_file, listed(["Blue3", "<PAD>", "red1", "red1000", "щщщ"]))
    rows = layer(torch.arange(5)).numpy()
    assert np.array_equal(rows[[0, 2]], [vectors["blue3"], vectors["red1"]])
    assert np.array_equal(rows[3], vectors.lookup("red1000")[0]) and rows[3].any()
    assert layer.padding_idx == 1 and not rows[[1, 4]].any() and not layer.weight.requires_grad


def test_padding_never_learns_and_the_file_never_changes(vectors_file):
    before = vectors_file.read_bytes()
    layer = embedding(vectors_file, ["red1", "red2"], padding_idx=0, freeze=False)
    layer(torch.arange(2)).sum().backward()
    torch.optim.SGD(layer.parameters(), 1).step()
    assert not layer.weight[0].any() and layer.weight.grad[1].all()
    assert vectors_file.read_bytes() == before


@pytest.mark.parametrize("vocabulary", ["red1", {"red1"}, [], [1], {"a": 0, "b": 0}])
def test_what_is_no_vocabulary_is_refused(vectors_file, vocabulary):
    with pytest.raises(embedkit.UsageError):
        embedding(vectors_file, vocabulary)


def test_the_input_layer_joins_seven_embeddings_in_order(vectors_file):
    pretrained = embedding(vectors_file, ["<pad>", "red1", "red2"])
    sizes = dict.fromkeys(["characters", "words", "lemmas", "tags", "relations"], 3)
    layer = InputLayer(
        **sizes, pretrained=pretrained, indicators=3, widths=Widths(2, 9, 3, 4, 5, 6)
    )
    inputs = [torch.tensor([1]), torch.tensor([[1, 1]]), *[torch.tensor([1])] * 5]
    base, bounds = layer(*inputs)[0], np.cumsum([0, 2, 9, 3, 20, 4, 5, 6])
    assert len(base) == layer.dim == bounds[-1]
    for part in range(7):
        other = layer(*inputs[:part], inputs[part] + 1, *inputs[part + 1 :])[0]
        changed = (other != base).nonzero()
        assert bounds[part] <= changed.min() <= changed.max() < bounds[part + 1]
    padded = layer(inputs[0], torch.tensor([[1, 1, 0, 0]]), *inputs[2:])[0]
    assert torch.allclose(padded, base, atol=1e-6)


def test_all_but_the_bilstm_works_without_torch(tmp_path):
    code = f"""
import sys
sys.modules["torch"] = None
from embedkit import cli, datasets
train = ["srl", "train", str(datasets.bundled("srl-dev.conll")), "-o", {str(tmp_path / "m.h5")!r}]
print(cli.run(["methods"]), cli.run([*train, "--model", "crf:epochs=1"]), end=" ")
print(cli.run([*train, "--model", "bilstm"]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.endswith("0 0 1\n") and done.stderr.endswith("pip install '.[torch]'\n")
