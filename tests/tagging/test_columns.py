"""Reading column files, and scoring them."""

import numpy as np
import pytest

from embedkit import InputError, UsageError, tagging


@pytest.fixture
def read(tmp_path):
    def read(text, name="data"):
        (tmp_path / name).write_bytes(text.encode())
        return tagging.read(tmp_path / name)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "a X\n# Y\n\nc Z\n",
        '"a"\t"X"\n"#"\t"Y"\n\n"c"\t"Z"\n',
        "\ufeffa\tX\t\t\r\n#\tY\t\t\r\n\t\t\t\r\n\r\nc \t Z",
        "-DOCSTART- O\n\n  a    X \n#\tY\n \nc Z\n\n\n",
        "# id = 1\n1\ta\tX\n2\t#\tY\n\n# a note on it\n1\tc\tZ\n",
        "Word\tPOS\na\tX\n#\tY\n\nc\tZ\n",
        "id,token,ner_tag\n7,a,X\n8,#,Y\n,,\n9,c,Z\n",
        '"a";"X"\n"#";"Y"\n;\n"c";"Z"\n',
    ],
)
def test_files_as_people_save_them_read_alike(read, text):
    tagged = read(text)
    assert tagged.by_sentence(tagged.word_column) == [["a", "#"], ["c"]]
    assert tagged.column(tagged.label_column(None)) == ["X", "Y", "Z"]


def test_a_header_names_the_columns_and_a_table_is_written_back_as_one(read, tmp_path):
    tagged = read('tag,word\nX,","\nY,b\n')
    assert tagged.column(tagged.word_column) == [",", "b"]
    tagging.write(tagged.having(tagged.number("Tag"), ["P", "Q"]), tmp_path / "out")
    assert (tmp_path / "out").read_text() == 'tag,word\nP,","\nQ,b\n'


def test_plain_text_is_tagged_a_word_to_a_line(entities, tmp_path):
    (tmp_path / "text").write_text("saw Ann\n\nnear  Rome\n")
    text = tagging.read(tmp_path / "text", format="text")
    tagging.write(tagging.train(entities(), model="hmm").predict(text), tmp_path / "out")
    assert (tmp_path / "out").read_text() == "saw\tO\nAnn\tB-PER\n\nnear\tO\nRome\tB-LOC\n\n"


def test_a_word_between_tabs_may_hold_a_space(read):
    assert read("New York\tB-LOC\nis\tO\n").column(1) == ["New York", "is"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no sentences"),
        ("a X\nb\nc Z\n", "line 2: most lines have 2 columns"),
        ("a|X\nb|Y\n", "tab or a space"),
        ("Wort Klasse\n" + "a B-X\nb O\n" * 5, "line 1: most labels mark chunks"),
        ("a X\n" * 20_001, "past 20,000 words"),
        ("1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n" * 2, "line 2"),
        ("The board met on Monday\n", "--format text"),
        ("It rained.\nWe left.\n", "--format text"),
        ("tag word\nX a\n", "words last"),
    ],
    ids=range(9),
)
def test_bad_files_get_a_message(read, text, message):
    with pytest.raises(InputError, match=message):
        tagging.train(read(text))


def test_other_words_or_an_unclear_column_are_not_scored(read):
    with pytest.raises(InputError, match="line 2 has 'c'"):
        tagging.score(read("a X\nb Y\n"), read("a X\nc Y\n"))
    with pytest.raises(InputError, match="same sentences"):
        tagging.score(read("a X\nb Y\n"), read("a X\n\nb Y\n"))
    with pytest.raises(UsageError, match="columns 2, 3"):
        tagging.score(read("a X X\n"), read("a Y Y\n"))


def test_by_default_the_filled_column_that_differs_is_scored(read):
    gold = read("a N X 1\nb V Y 2\n")
    assert tagging.score(gold, read("a _ X 1\nb _ X 2\n")).accuracy == 50


def naive_chunks(sentences):
    found = set()
    for number, labels in enumerate(sentences):
        start = None
        for at, label in enumerate([*labels, "O"]):
            before = labels[at - 1] if at else "O"
            if start is not None and (
                label[0] in "OBS" or before[0] in "ES" or label[2:] != before[2:]
            ):
                found.add((number, start, at, before[2:]))
                start = None
            if start is None and label != "O":
                start = at
    return found


@pytest.mark.parametrize("marks", ["BI", "BIES"])
def test_chunks_are_those_of_a_plain_loop_even_in_ill_formed_labels(read, marks):
    labels = ["O", *(f"{mark}-{kind}" for mark in marks for kind in ("NP", "A-B"))]
    sides = np.random.default_rng(0).choice(labels, (2, 300, 4)).tolist()
    texts = ("\n".join("".join(f"w {label}\n" for label in one) for one in side) for side in sides)
    gold, found = map(naive_chunks, sides)
    score = tagging.score(*map(read, texts)).chunks
    assert (score.correct, score.predicted, score.gold) == (
        len(gold & found),
        len(found),
        len(gold),
    )


def test_a_worked_example_has_conlleval_s_figures(read):
    gold, found = read("a B-NP\nb I-NP\nc B-VP\nd O\n"), read("a I-NP\nb I-NP\nc B-VP\nd I-VP\n")
    report = tagging.score(gold, found).as_dict()
    assert [report[name] for name in ("accuracy", "precision", "recall", "f1")] == [50] * 4
    assert report["labels"]["NP"]["f1"] == 100
