"""The labellers that need no parser, and the BiLSTM."""

import json
from dataclasses import replace

import numpy as np
import pytest

from embedkit import InputError, srl
from embedkit.datasets import bundled
from embedkit.srl import plain

TRAIN, DEV = bundled("srl-train.conll"), bundled("srl-dev.conll")
TINY = "bilstm:width=24,layers=1,epochs="


@pytest.fixture(scope="module")
def crf_file(sample_vectors, tmp_path_factory):
    path = tmp_path_factory.mktemp("crf") / "model.h5"
    srl.train(TRAIN, model="crf:width=32,epochs=3", vectors=sample_vectors).save(path)
    return path


@pytest.mark.parametrize(
    "model", ["crf:layers=0,loss=perceptron", "semicrf:width=32", "semicrf:layers=0,loss=hinge"]
)
def test_the_training_data_is_learned_and_new_text_in_part(sample, tmp_path, model):
    srl.train(sample[0], model=f"{model},epochs=3").save(tmp_path / "model.h5")
    model = srl.load(tmp_path / "model.h5")
    seen, new = (srl.score(path, model.predict(path)).f1 for path in sample)
    assert seen > 85 and new > 35


@pytest.mark.parametrize("blank", ["-", "X", "(("])
def test_tags_and_trees_are_never_read(run, crf_file, tmp_path, blank):
    rows = [line.split() for line in DEV.read_text().splitlines()]
    lines = (" ".join([*row[:4], blank, blank, *row[6:]]) if row else "" for row in rows)
    (tmp_path / "bare").write_text("\n".join(lines))
    assert run("srl", "predict", crf_file, tmp_path / "bare", "-o", tmp_path / "out").status == 0
    found = srl.read(tmp_path / "out", syntax=False)
    assert [f[:3] for f in found.frames] == [f[:3] for f in srl.load(crf_file).predict(DEV).frames]
    assert (tmp_path / "out").read_text().split()[4:6] == [blank, blank]
    command = "srl", "train", tmp_path / "bare", "--dev", tmp_path / "bare", "-o", tmp_path / "m.h5"
    assert run(*command, "--model", "crf:epochs=1,layers=0", "--json").json["dev"]["f1"] > 50


def test_plain_text_gets_its_frames_in_brackets_or_as_json(run, crf_file, tmp_path):
    sentence = srl.read(TRAIN)[0]
    text, out = tmp_path / "text.txt", tmp_path / "out"
    text.write_text(f"\n{' '.join(sentence.words)}\n\x1b\n")
    shown = run("srl", "predict", crf_file, text).out
    assert shown.splitlines() == [*map(sentence.bracketed, sentence.frames), "", "\\x1b"]
    first = run("srl", "predict", crf_file, text, "--json").json[0]
    arguments = [(a["role"], a["start"], a["end"]) for a in first["frames"][0]["arguments"]]
    assert first["line"] == 2 and arguments == [a[:3] for a in sentence.frames[0].arguments]
    assert run("srl", "predict", crf_file, text, "-o", out).status == 0 and out.read_text() == shown
    run("srl", "predict", crf_file, text, "-o", out.with_suffix(".json"))
    assert json.loads(out.with_suffix(".json").read_text())[0] == first
    run("srl", "predict", crf_file, text, "-o", out, "--to", "propbank")
    assert srl.read(out)[0].frames == sentence.frames
    assert (
        srl.load(crf_file).label(" ".join(sentence.words)).frames[0][:3] == sentence.frames[0][:3]
    )


def test_text_is_cut_as_treebanks_are():
    words = "Mr. O'Neil did n't pay $ 1,000.50 at www.a.com , in the U.S. - she 's ( sure ) ..."
    typed = "Mr. O'Neil didn't pay $1,000.50 at www.a.com, in the U.S.-she’s (sure)..."
    assert [list(one.words) for one in plain.from_lines([typed, words], True)] == [
        words.split()
    ] * 2


def test_typography_does_not_change_the_words():
    typed = "“Cafe\u0301s” didn’t o\u00adpen.\0"
    assert list(plain.from_lines([typed], True)[0].words) == [
        '"',
        "Cafés",
        '"',
        "did",
        "n't",
        "open",
        ".",
    ]


def test_several_sentences_on_a_line_are_reported(caplog):
    plain.from_lines(["Mr. Li met J. Smith.", "It rained. We left."], True)
    assert "line 2: this seems to be several sentences" in caplog.text


def test_text_is_not_taken_from_or_for_another_format(run, crf_file, tmp_path):
    for name in ("a.jsonl", "a.txt"):
        (tmp_path / name).write_text('{"text": "It rained."}\n')
    assert "a sentence on each line" in run("srl", "predict", crf_file, tmp_path / "a.jsonl").err
    outcome = run("srl", "predict", crf_file, tmp_path / "a.txt", "-o", tmp_path / "a.conllu")
    assert outcome.status == 2 and "--to" in outcome.err


def test_a_model_of_trees_refuses_plain_text(run, model_file, tmp_path):
    (tmp_path / "text").write_text("The board met.\n")
    for options in ([], ["--format", "text"]):
        outcome = run("srl", "predict", model_file, tmp_path / "text", *options)
        assert outcome.status == 1 and "--model crf" in outcome.err


@pytest.mark.parametrize("option", ["--inference ilp", "--prune xue-palmer", "--templates head"])
def test_the_options_of_trees_are_refused(run, tmp_path, option):
    outcome = run("srl", "train", TRAIN, "--model", "crf", *option.split(), "-o", tmp_path / "m.h5")
    assert outcome.status == 2 and f"takes no {option.split()[0]}" in outcome.err


class TestBiLSTM:
    @pytest.fixture(autouse=True)
    def training(self):
        return pytest.importorskip("embedkit.torch.training", exc_type=ImportError)

    def test_it_learns_and_is_stored(self, sample, sample_vectors, tmp_path):
        model = srl.train(sample[0], model=f"{TINY}25", vectors=sample_vectors, threads=1)
        model.save(tmp_path / "model.h5")
        found = srl.load(tmp_path / "model.h5").predict(sample[1])
        assert found.frames == model.predict(sample[1]).frames
        assert srl.score(sample[1], found).f1 > 30
        assert model.facts["recipe"]["prune"] == (
            None if found.spans else "k-order:k=2,itself=false"
        )
        assert (
            srl.score(sample[1], model.predict(sample[1], predicates="predict")).predicates.f1 > 60
        )

    def test_trained_on_words_alone_it_takes_plain_text(self):
        data = srl.read(TRAIN)
        bare = data.having([replace(one, tags="-" * len(one.words), tree=None) for one in data])
        model = srl.train(bare, model=f"{TINY}3", threads=1)
        assert model.predict(data).frames == model.predict(bare).frames
        assert model.label([" ".join(srl.read(TRAIN)[0].words), "."]).frames

    def test_an_interrupted_run_resumes_to_the_same_weights(
        self, run, training, tmp_path, monkeypatch
    ):
        data, out = bundled("srl-train.conllu"), tmp_path / "model.h5"
        command = "srl", "train", data, "--model", f"{TINY}3", "--threads", 1, "-o", out
        whole, epoch = srl.train(data, model=f"{TINY}3", threads=1), training.Trainer._epoch

        def interrupted(self, number):
            epoch(self, number)
            if number == 1:
                raise KeyboardInterrupt

        with monkeypatch.context() as patch:
            patch.setattr(training.Trainer, "_epoch", interrupted)
            assert run(*command).status == 130
        assert "To start again, delete it" in run(*command, "--seed", 1).err
        assert "after epoch 1" in run(*command).err
        assert np.array_equal(srl.load(out).weights, whole.weights)
        assert list(tmp_path.iterdir()) == [out]

    def test_it_stops_early_and_keeps_the_best_epoch(self, training, monkeypatch):
        scores, weights = iter([1, 5, 4, 3, 9]), []

        def f1(self):
            weights.append(training.flattened(self.network.learned()))
            return next(scores)

        monkeypatch.setattr(training.Trainer, "_f1", f1)
        model = srl.train(bundled("srl-dev.conllu"), model=f"{TINY}9,patience=2", threads=1)
        assert model.facts["epochs"] == 4 and np.array_equal(model.weights, weights[1])

    def test_it_needs_the_trees_that_it_was_trained_with(self):
        data = srl.read(bundled("srl-dev.conllu"))
        model = srl.train(data, model=f"{TINY}1", threads=1)
        with pytest.raises(InputError, match="no parse tree"):
            model.predict(data.having([replace(one, tree=None) for one in data]))
