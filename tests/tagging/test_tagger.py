import shlex

import pytest

from embedkit import UsageError, tagging
from embedkit.datasets import bundled

TRAIN, DEV = bundled("srl-train.conllu"), bundled("srl-dev.conllu")


@pytest.mark.parametrize(
    ("scheme", "model"),
    [
        ("BIO", "crf"),
        ("IOB1", "crf:loss=perceptron"),
        ("BIOES", "crf:loss=hinge,order=2"),
        ("BILOU", "crf:layers=2,width=16"),
        ("IOB1", "semicrf"),
        ("BIOES", "hmm"),
    ],
)
def test_chunks_are_learned_and_written_in_their_own_scheme(run, entities, tmp_path, scheme, model):
    saved, bare, out = (tmp_path / name for name in ("model.h5", "bare", "out"))
    gold = entities(scheme, seed=1).read_text()
    bare.write_text("".join(f"{line.rpartition(' ')[0]}\n" for line in gold.splitlines()))
    assert (
        run("tag", "train", entities(scheme), "--model", model, "-o", saved, "--json").json[
            "scheme"
        ]
        == scheme
    )
    for decode in ("viterbi", "mbr"):
        assert run("tag", "predict", saved, bare, "-o", out, "--decode", decode).status == 0
        assert out.read_text().splitlines()[1:] == gold.splitlines()[1:]


def test_conllu_changes_in_the_labels_column_alone(run, tmp_path):
    model, out = tmp_path / "model.h5", tmp_path / "out.conllu"
    facts = run(
        "tag",
        "train",
        TRAIN,
        "--label",
        "XPOS",
        "--model",
        "hmm:smoothing=5",
        "--dev",
        DEV,
        "-o",
        model,
        "--json",
    ).json
    assert run("tag", "predict", model, DEV, "-o", out, "--json").json["column"] == 5
    old, new = ([line.split("\t") for line in p.read_text().splitlines()] for p in (DEV, out))
    assert [row[:4] + row[5:] for row in old] == [row[:4] + row[5:] for row in new]
    right = [a[4] == b[4] for a, b in zip(old, new, strict=True) if a[0].isdigit()]
    for label in (["--label", "xpos"], ["--label", "5"], []):
        report = run("tag", "score", DEV, out, *label, "--json").json
        assert report["accuracy"] == pytest.approx(100 * sum(right) / len(right))
    assert 30 < report["accuracy"] == facts["dev"]["accuracy"] < 100 and "f1" not in report
    before = tagging.load(model).fitted.model.emissions.copy()
    assert run(*shlex.split(run("info", model, "--json").json["command"])[1:]).status == 0
    assert (tagging.load(model).fitted.model.emissions == before).all()


def test_vectors_tell_the_labels_of_words_that_training_lacked(tmp_path, topical_lines):
    import embedkit

    names = {
        f"{topic}{n}": f"{n * 7919 + len(topic) * 31:x}"
        for topic in ("red", "blue")
        for n in range(40)
    }
    vectors = embedkit.build(
        [[names.get(w, w) for w in line] for line in topical_lines], dim=10, subwords=False
    )
    for name, numbers in (("train", range(25)), ("dev", range(25, 40))):
        rows = (
            f"{names[topic + str(n)]} {topic}\n\n" for topic in ("red", "blue") for n in numbers
        )
        (tmp_path / name).write_text("".join(rows))
    scores = [
        tagging.score(
            tmp_path / "dev",
            tagging.train(tmp_path / "train", vectors=used).predict(tmp_path / "dev"),
        ).accuracy
        for used in (None, vectors)
    ]
    assert scores[0] < 80 and scores[1] == 100


def test_a_feature_column_is_read_and_the_labels_are_not(tmp_path):
    (tmp_path / "train").write_text("a x 1\n\na y 2\n\n" * 20)
    (tmp_path / "new").write_text("a y 1\n\na x 2\n")
    assert tagging.train(tmp_path / "train", feature=2).predict(tmp_path / "new").column(3) == [
        "2",
        "1",
    ]


def test_em_finds_classes_without_labels(tmp_path):
    (tmp_path / "words").write_text("the\ncat\n\na\ndog\n\nthe\ndog\na\ncat\n\n" * 10)
    (first, second, third, fourth), empty = tagging.train(
        tmp_path / "words", model="hmm:states=2"
    ).tag([["a", "cat", "the", "dog"], []])
    assert first == third != second == fourth and empty == []


def test_a_file_with_no_blank_lines_is_one_long_sentence(tmp_path):
    (tmp_path / "long").write_text("a B-X\nb I-X\nc O\nb B-Y\n" * 2500)
    assert (
        tagging.score(
            tmp_path / "long", tagging.train(tmp_path / "long").predict(tmp_path / "long")
        ).chunks.f1
        == 100
    )


def test_strings_are_not_taken_for_lists_of_words():
    with pytest.raises(UsageError, match="list of words"):
        tagging.train(TRAIN, label=5, model="hmm").tag(["a cat"])


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--label xpso", 2, "Did you mean 'xpos'"),
        ("--label 0", 2, "number from 1"),
        ("--label 40", 1, "no column 40"),
        ("--label form", 1, "has the words"),
        ("--label misc", 1, "is blank"),
        ("--label xpos --feature 5", 2, "cannot be a --feature"),
        ("--label 5 --model semicrf", 2, "mark chunks"),
        ("--model hmm --feature 3", 2, "words alone"),
    ],
)
def test_mistakes_get_a_message(run, tmp_path, options, status, message):
    outcome = run("tag", "train", TRAIN, "-o", tmp_path / "model.h5", *options.split())
    assert outcome.status == status and message in outcome.err and not list(tmp_path.iterdir())


def test_real_text_is_tagged_well(data):
    train, dev = (data / "srl" / f"ewt-{part}.conllu" for part in ("train", "dev"))
    tagger = tagging.train(train, label="xpos", model="crf:epochs=3")
    assert tagging.score(dev, tagger.predict(dev)).accuracy > 93.9


def test_compare_adds_the_taggers_score_and_a_row_without_vectors(run, corpus_file, entities):
    train, dev = entities(), entities(seed=1)
    dev.write_text(dev.read_text().replace("Mr N B-PER", "Mr N O"))  # So that it is not 100.
    grid = "--reduce", "svd", "--dim", 8
    with_vectors, without = run("compare", corpus_file, *grid, "--tag", train, dev, "--json").json
    expected = tagging.score(dev, tagging.train(train).predict(dev)).chunks.f1
    assert without["reduce"] == "no vectors" and 50 < expected < 100
    assert without["tag"] == pytest.approx(expected, abs=0.01) == with_vectors["tag"]
