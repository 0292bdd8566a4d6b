import shlex
import shutil
from collections import Counter
from dataclasses import replace
from itertools import pairwise

import h5py
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier

from embedkit import InputError, UsageError, srl
from embedkit.datasets import bundled
from embedkit.srl.inference import Inference
from embedkit.srl.roles import is_core, lemma_of
from embedkit.srl.senses import Inventory

MODELS = ["network", "svm", "bayes", "bayes:smoothing=backoff", "lattice", "svm:stages=2"]


@pytest.mark.parametrize("model", [*MODELS, "network:stages=2,epochs=30"])
def test_each_labeller_learns_the_sample_and_is_the_same_once_saved(
    sample, sample_vectors, tmp_path, model
):
    shutil.copy(sample_vectors, tmp_path / "vectors.h5")
    trained = srl.train(sample[0], model=model, vectors=tmp_path / "vectors.h5")
    trained.save(tmp_path / "model.h5")
    (tmp_path / "vectors.h5").unlink()
    found = srl.load(tmp_path / "model.h5").predict(sample[1])
    assert found == trained.predict(sample[1])
    assert srl.score(sample[1], found).f1 > 80


@pytest.mark.parametrize("classifier", [LogisticRegression(), RidgeClassifier()], ids=str)
def test_a_scikit_learn_classifier_labels_but_is_not_saved(sample, tmp_path, classifier):
    model = srl.train(sample[0], model=classifier)
    assert srl.score(sample[1], model.predict(sample[1])).f1 > 85
    with pytest.raises(UsageError, match="no pickle"):
        model.save(tmp_path / "model.h5")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("inference", Inference.known)
def test_each_inference_labels_the_sample(sample, model_file, inference):
    found = srl.load(model_file).predict(sample[1], inference=inference)
    assert srl.score(sample[1], found).f1 > 85


def test_threads_do_not_change_the_model(sample):
    models = (srl.train(sample[0], model="network:epochs=3", threads=count) for count in (1, 3))
    one, other = (model.scorer for model in models)
    assert (one.table == other.table).all() and (one.out == other.out).all()


def cut(path, keep, filler=""):
    lines = path.read_text().split("\n")
    return "\n".join(line and "\t".join(line.split("\t")[:keep]) + filler for line in lines)


def test_argument_columns_are_never_read(run, sample, model_file, tmp_path):
    width, outputs = 11 if sample[1].suffix == ".conllu" else 8, set()
    for text in (sample[1].read_text(), cut(sample[1], width), cut(sample[1], width, "\t(?\t_")):
        (tmp_path / "in").write_text(text)
        assert (
            run("srl", "predict", model_file, tmp_path / "in", "-o", tmp_path / "out").status == 0
        )
        outputs.add((tmp_path / "out").read_text())
    assert len(outputs) == 1


def test_a_plain_parsed_file_gets_predicates_and_senses(run, sample, model_file, tmp_path):
    (tmp_path / "in").write_text(cut(sample[1], 10 if sample[1].suffix == ".conllu" else 6))
    assert (
        "marks no predicates"
        in run("srl", "predict", model_file, tmp_path / "in", "-o", tmp_path / "out").err
    )
    report = run("srl", "score", sample[1], tmp_path / "out", "--json").json
    assert report["senses"]["f1"] > 90 and report["f1"] > 85


def test_predicates_are_given_for_the_whole_file_if_any_sentence_has_one(sample, model_file):
    gold, model = srl.read(sample[1]), srl.load(model_file)
    one = gold.having([gold.sentences[0], *(replace(s, frames=[]) for s in gold[1:])])
    assert len(model.predict(one).frames) == 1
    assert model.predict(one[1:], predicates="given").frames == []
    assert model.predict(gold[9:10], predicates="predict").frames == []


def test_an_unseen_word_gets_the_rolesets_of_its_stem():
    uses = [("walked", "VBD", "walk.01"), ("jumps", "VBZ", "jump.03"), ("jump", "VB", "jump_in.01")]
    inventory = Inventory.of(uses)
    assert inventory.options("jumped", "VBD") == ["jump.03", "jump_in.01"]
    assert inventory.options("blorked", "VBD") == ["blork.01"]


def test_info_gives_the_command_that_trains_it_again(run, model_file, tmp_path):
    command = shlex.split(run("info", model_file, "--json").json["command"])
    assert run(*command[1:-1], tmp_path / "again.h5").status == 0
    assert (tmp_path / "again.h5").read_bytes() == model_file.read_bytes()


def test_a_damaged_model_is_refused(model_file, tmp_path):
    with h5py.File(shutil.copy(model_file, tmp_path), "r+") as file:
        table = file.pop("model/scorer/table")[:5]
        file["model/scorer/table"] = table
    with pytest.raises(InputError, match="model/scorer/table has the wrong shape"):
        srl.load(tmp_path / model_file.name)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["--model", "svn"], 2, "no model 'svn'"),
        (["--prune", "xue-palmer"], 2, "cannot prune the dependency trees"),
        (["--templates", "hed"], 2, "Did you mean 'head'"),
        (["--vector-dim", 5], 2, "needs --vectors"),
        (["--dev", bundled("srl-dev.conll")], 1, "has constituent trees"),
    ],
)
def test_mistakes_get_one_message_and_no_file(run, tmp_path, options, status, message):
    outcome = run("srl", "train", bundled("srl-train.conllu"), *options, "-o", tmp_path / "m.h5")
    assert (outcome.status, list(tmp_path.iterdir())) == (status, [])
    assert message in outcome.err


def test_compare_adds_a_column_and_a_row_without_vectors(run, corpus_file, tmp_path):
    sample = bundled("srl-dev.conllu")
    grid = "--reduce", "svd", "--reduce", "cauchy", "--dim", 8, "-o", tmp_path / "report.html"
    rows = run("compare", corpus_file, *grid, "--srl", sample, sample, "--json").json
    assert [row["reduce"] for row in rows] == ["svd", "cauchy", "no vectors"]
    assert rows[0]["srl"] > 90 and rows[1]["srl"] is None and rows[2]["srl"] > 90
    assert "has the best SRL F1" in (tmp_path / "report.html").read_text("utf-8")


def test_on_real_output_the_exact_decoders_agree_and_keep_their_constraints(data):
    corpus = srl.read(data / "srl" / "ewt-dev.conll")
    model, held = srl.train(corpus[300:], model="svm:epochs=4"), corpus[:300]
    exact = model.predict(held, inference="dp")
    plain = "ilp:continuations=false,references=false,rolesets=false"
    assert (
        exact
        == model.predict(held, inference=plain)
        != model.predict(held, inference="independent")
    )
    assert srl.score(held, exact).f1 > 70
    for frame in model.predict(held, inference="ilp").frames:
        roles = Counter(one.role for one in frame.arguments)
        assert all(a.end <= b.start for a, b in pairwise(frame.arguments))
        assert all(count == 1 for role, count in roles.items() if is_core(role))
        assert all(role[2:] in roles for role in roles if role.startswith(("R-A", "C-A")))


def test_a_marked_predicate_gets_its_sense_and_the_layouts_spelling(tmp_path):
    gold = srl.read(bundled("srl-dev.conllu"))
    bare = [replace(s, frames=[f._replace(roleset="") for f in s.frames]) for s in gold]
    srl.write(gold.having(bare), tmp_path / "in", format="conll2009")
    found = srl.train(bundled("srl-train.conllu"), model="svm").predict(tmp_path / "in")
    assert srl.score(gold, found).senses.f1 > 90
    roles = {one.role for frame in found.frames for one in frame.arguments}
    assert {"A0", "AM-MOD"} <= roles and not roles & {"ARG0", "C-V"}


def test_one_short_sentence_is_enough_to_train_on(written):
    path = written("1 I i X X _ 2 nsubj _ _ _ ARG0 / 2 go go V V _ 0 root _ _ go.01 V")
    for model in ("network", "svm:stages=2", "bayes", "lattice"):
        trained = srl.train(path, model=model, inference="rerank")
        assert srl.score(path, trained.predict(path, predicates="predict")).f1 == 100


@pytest.mark.parametrize("key", ["model/scorer/table", "model/grammar/roles"])
def test_a_model_with_changed_values_is_refused(model_file, tmp_path, key):
    with h5py.File(shutil.copy(model_file, tmp_path), "r+") as file:
        file[key][0] = file[key][1]
    with pytest.raises(InputError, match=f"{key} does not match its checksum"):
        srl.load(tmp_path / model_file.name)


def test_a_bare_lemma_gets_a_sense_unless_training_had_none(sample, model_file):
    gold = srl.read(sample[1])
    bare = gold.having(
        [
            replace(s, frames=[f._replace(roleset=lemma_of(f.roleset)) for f in s.frames])
            for s in gold
        ]
    )
    found, lemmas = srl.load(model_file).predict(bare), [f.roleset for f in bare.frames]
    assert srl.score(gold, found).senses.f1 > 90
    assert [lemma_of(f.roleset) for f in found.frames] == lemmas
    assert [f.roleset for f in srl.train(bare[:5], model="svm").predict(bare).frames] == lemmas


def test_gold_without_arguments_is_not_scored_in_silence(run, written, tmp_path):
    plain = written("1 go go V V _ 0 root _ _")
    assert "marks no arguments" in run("srl", "score", plain, plain).err
    outcome = run("srl", "train", bundled("srl-dev.conllu"), "--dev", plain, "-o", tmp_path / "m")
    assert outcome.status == 1 and "marks no arguments" in outcome.err
