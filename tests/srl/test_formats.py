import random

import pytest

from embedkit import InputError, srl
from embedkit.srl.formats import LAYOUTS
from embedkit.srl.roles import respell

HEADS = {
    "up1": "1 Dogs dog N NNS _ 2 nsubj _ _ _ ARG0 / 2 bark bark V VBP _ 0 root _ _ bark.01 V",
    "up1-other": "1 Dogs dog N NNS _ 2 nsubj _ _ A0 / 2 bark bark V VBP _ 0 root Y bark.01 _",
    "conll2009": "1 Dogs dog dog NNS NNS Person=3 _ 2 2 nsubj nsubj _ _ A0 / "
    "2 bark bark bark VBP VBP _ _ 0 0 root root Y bark.01 _",
    "up2": "1 _ _ _ / 2 bark.01 A0:1 A0:1-1",
}
SPANS = {
    "propbank": "d 0 0 Dogs NNS (S(NP*) - - (ARG0*) / d 0 1 bark VBP (VP*)) bark bark.01 (V*)",
    "conll2012": "d 0 0 Dogs NNS (S(NP*) dog - 1 A * (ARG0*) (3) / "
    "d 0 1 bark VBP (VP*)) bark 01 - A * (V*) -",
    "conll2005": "Dogs NNS (S(NP*) * - - (A0*) / bark VBP (VP*)) * 01 bark (V*)",
    "conll2005-full": "Dogs * NNS (NP*) (S* (S(NP*) - - (A0*) / "
    "bark * VBP (VP*) *) (VP*)) 01 bark (V*)",
    "props": "- (A0*) / bark (V*)",
}
UP, PROPBANK = HEADS["up1"], SPANS["propbank"]


def roles(treebank):
    return [
        (
            frame.predicate,
            [(respell(one.role, True), one.start, one.end) for one in frame.arguments],
        )
        for frame in treebank.frames
    ]


@pytest.mark.parametrize(("layout", "text"), (HEADS | SPANS).items())
def test_each_layout_is_recognised_read_and_written_back(written, tmp_path, layout, text):
    treebank = srl.read(path := written(text))
    assert (treebank.layout, roles(treebank)) == (layout, [(1, [("ARG0", 0, 1)])])
    assert treebank.frames[0].roleset == ("bark" if layout == "props" else "bark.01")
    srl.write(treebank, tmp_path / "out")
    assert (tmp_path / "out").read_text() == path.read_text() + "\n"


def test_conversion_keeps_trees_and_roles(sample, tmp_path):
    treebank = srl.read(sample[1])
    for name in (name for name, one in LAYOUTS.items() if one.spans == treebank.spans):
        srl.write(treebank, tmp_path / "out", format=name)
        again = srl.read(tmp_path / "out")
        kept = treebank if LAYOUTS[name].marks_verbs else treebank.without("C-V")
        assert (again.layout, roles(again)) == (name.removesuffix("-predicted"), roles(kept))
        for one, other in zip(treebank, again, strict=True) if name not in ("up2", "props") else ():
            assert (one.words, one.tags, one.tree) == (other.words, other.tags, other.tree)


def random_sentence(draw, spans):
    size = draw.randint(1, 8)
    words = draw.choices(["a", "#", "(", "*", "_", "-", "1", "Y", "é\u00a0", "漢", "1-2"], k=size)
    predicates = [word for word in range(size) if draw.random() < 0.3]
    lines = []
    for word, form in enumerate(words):
        roleset = "do.01" if word in predicates else "-"
        marks = ["V" if word == p else draw.choice(["", "ARG0", "ARGM-TMP"]) for p in predicates]
        if spans:
            tree = "(S" * (word == 0) + draw.choice(["*", "(NP*)"]) + ")" * (word == size - 1)
            cells = ["d", 0, word, form, "NN", tree, roleset[:2], roleset]
            cells += [f"({mark}*)" if mark else "*" for mark in marks]
        else:
            cells = [word + 1, form, "l", "_", "NN", "_", draw.randint(0, word), "dep", "_", "_"]
            cells += [roleset, *(mark or "_" for mark in marks)]
        lines.append("\t".join(map(str, cells)) + "\n")
    return "".join(lines)


@pytest.mark.parametrize("name", LAYOUTS)
def test_random_sentences_come_back_from_each_layout(tmp_path, name):
    for seed in range(40):
        draw = random.Random(seed)
        text = "\n".join(random_sentence(draw, LAYOUTS[name].spans) for _ in range(3))
        (tmp_path / "in").write_text(text, "utf-8")
        srl.write(treebank := srl.read(tmp_path / "in"), tmp_path / "out", format=name)
        again = srl.read(tmp_path / "out", format=name)
        assert roles(again) == roles(treebank)
        if not LAYOUTS[name].companion:
            assert [(s.words, s.tree) for s in again] == [(s.words, s.tree) for s in treebank]


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", " \t\n"),
        lambda text: "\n\n" + text.replace("\n\n", "\n\n\n").rstrip(),
        lambda text: text.replace("\t", "  "),
    ],
)
def test_files_as_people_save_them_read_the_same(sample, tmp_path, change):
    (tmp_path / "saved").write_bytes(change(sample[1].read_text()).encode())
    assert srl.read(tmp_path / "saved").sentences == srl.read(sample[1]).sentences


def test_lines_that_are_no_words_are_kept_but_not_counted(written, tmp_path):
    first, second = UP.split(" / ")
    text = f"#x / 1-2 Dogsbark _ _ _ _ _ _ _ _ / {first} / 1.1 do _ _ _ _ _ _ _ _ / {second}"
    treebank = srl.read(path := written(text))
    assert treebank.sentences[0].words == ("Dogs", "bark")
    srl.write(treebank, tmp_path / "out")
    assert (tmp_path / "out").read_text() == path.read_text() + "\n"


def test_a_sentence_may_be_unannotated_or_have_no_predicate(tmp_path):
    word = "1\tHi\thi\tX\tUH\t_\t0\troot\t_\t_"
    (tmp_path / "f").write_text(f"# propbank = no-up\n{word}\t\t\n\n{word}\t_\t\n")
    assert [(s.annotated, s.frames) for s in srl.read(tmp_path / "f")] == [(False, []), (True, [])]


def test_odd_words_and_verbs_survive(written, tmp_path):
    text = (
        "# # (S* * - - (A1*) / ( -LRB- * * LV make * / a\u00a0b NN * * - - (V* / up RP *) * - - *)"
    )
    treebank = srl.read(path := written(text))
    assert treebank.sentences[0].words == ("#", "(", "a\u00a0b", "up")
    assert treebank.frames[0][:2] == (1, "make.LV")
    srl.write(treebank, tmp_path / "out")
    assert (tmp_path / "out").read_text("utf-8") == path.read_text("utf-8") + "\n"


def test_stand_off_roles_join_the_sentences_beside_them(written):
    written(UP, "x.conllu")
    assert srl.read(written(HEADS["up2"], "x.conllup")).sentences[0].words == ("Dogs", "bark")
    with pytest.raises(InputError, match="has 3 words, but 2"):
        srl.read(written(HEADS["up2"] + " / 3 _ _ _", "x.conllup"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (UP.replace("_ 0 root", "_ 1 root"), "line 1: this word's heads lead back"),
        (UP.replace("_ 0 root", "_ 7 root"), "line 2: the head is '7'"),
        (UP.removesuffix(" V"), "line 2: found 0 argument columns"),
        (UP.replace("ARG0", "ARG0|"), r"line 1: found 'ARG0\|' where a role belongs"),
        (HEADS["conll2009"].replace(" Y ", " "), "line 2: column 13 has 'bark.01', not Y"),
        (SPANS["conll2012"].replace("A *", "A -"), "line 2: '01' is a sense .* --format conll2012"),
        (UP + " / 3 loudly", "line 3: found 2 columns"),
        (f"{UP} / {UP}", "line 3: the word's number is '1'"),
        (PROPBANK.replace("(VP*))", "(VP*)"), r"line 1: the bracket '\(S' is never closed"),
        (PROPBANK.replace("(V*)", "(V*))"), "line 2: .* closes a bracket that is not open"),
        (PROPBANK.replace("(V*)", "V"), "line 2: found 'V' where brackets"),
        (PROPBANK.replace("(S", "(S" * 300), "line 1: brackets nest more than"),
        (HEADS["up2"].replace("A0:1 ", "A0:9 "), "line 2: 'A0:9' is not ROLE:WORD"),
        (" / ".join(["- *"] * 1001), "line 1001: the sentence goes on past"),
        ("Dogs bark.", "line 1: .* layout that we know"),
        ("", "has no sentences"),
    ],
)
def test_a_malformed_file_gets_its_line_and_cause(written, text, message):
    with pytest.raises(InputError, match=message):
        srl.read(written(text))


def test_the_real_corpus_reads_alike_in_each_layout(data):
    folder = data / "srl"
    assert roles(srl.read(folder / "ewt-dev.conll")) == roles(srl.read(folder / "ewt-dev.props"))
    report = srl.score(folder / "ewt-dev.conllu", folder / "ewt-dev.conll09")
    assert (report.f1, report.predicates.gold) == (100, 4977)
    assert srl.read(folder / "de-dev.conllup").sentences[0].tree is not None


def test_document_marks_and_coreference_outlive_new_roles(tmp_path):
    body = SPANS["conll2012"].replace(" / ", "\n").replace(" ", "\t")
    text = f"#begin document (d); part 000\n{body}\n\n#end document\n" * 2
    (tmp_path / "in").write_text(text)
    srl.write(srl.read(tmp_path / "in", arguments=False), tmp_path / "out")
    assert (tmp_path / "out").read_text() == text.replace("(ARG0*)", "*")


@pytest.mark.parametrize(("layout", "text"), HEADS.items())
def test_a_layout_is_recognised_with_spaces_for_tabs(tmp_path, layout, text):
    (tmp_path / "in").write_text(text.replace(" / ", "\n"))
    assert srl.read(tmp_path / "in", arguments=False).layout == layout


def test_the_sentences_beside_stand_off_roles_are_not_overwritten(run, written):
    text, marked = written(UP, "x.conllu"), written(HEADS["up2"], "x.conllup")
    before, outcome = text.read_text(), run("srl", "convert", marked, "--to", "up2", "-o", text)
    assert (outcome.status, text.read_text()) == (2, before)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_an_output_is_compressed_as_its_name_says(written, tmp_path, suffix):
    srl.write(treebank := srl.read(written(UP)), path := tmp_path / f"out.{suffix}")
    assert srl.read(path).sentences == treebank.sentences
    assert not path.read_bytes().startswith(b"1\t")


def test_an_index_gives_a_sentence(written):
    assert srl.read(written(UP))[0].words == ("Dogs", "bark")


def test_a_wrong_format_is_refused_or_changes_nothing(sample, tmp_path):
    treebank, refused = srl.read(sample[1]), 0
    for written_as in (name for name, one in LAYOUTS.items() if one.spans == treebank.spans):
        srl.write(treebank, path := tmp_path / written_as, format=written_as)
        expected = srl.read(path, format=written_as, arguments=False).sentences
        for name in LAYOUTS:
            try:
                assert srl.read(path, format=name, arguments=False).sentences == expected
            except InputError:
                refused += 1
    assert refused > 30


@pytest.mark.parametrize("names", [("x.conllup.gz", "x.conllu"), ("x.conllup", "x.conllu.xz")])
def test_stand_off_roles_or_their_sentences_may_be_compressed(written, tmp_path, names):
    for name, text in zip(names, (HEADS["up2"], UP), strict=True):
        srl.write(srl.read(written(text)), tmp_path / name)
    assert srl.read(tmp_path / names[0])[0].words == ("Dogs", "bark")
