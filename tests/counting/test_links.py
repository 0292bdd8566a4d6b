from collections import Counter

import pytest

import embedkit
from embedkit import InputError, UsageError, files
from tests.counting.test_windows import cells


def conllu(*rows):
    return (
        "".join("{}\t{}\t{}\t_\t_\t_\t{}\t{}\t_\t_\n".format(*row.split()) for row in rows) + "\n"
    )


SENTENCE = "# text = Dogs don't bark\n" + conllu(
    "1 Dogs dog 4 nsubj", "2-3 don't _ _ _", "2 do do 4 aux", "3 n't not 4 advmod",
    "4 bark bark 0 root", "4.1 ghost ghost _ _",
)  # fmt: skip


@pytest.fixture
def count(tmp_path):
    def count(name, text, **options):
        (tmp_path / name).write_bytes(text.encode())
        return cells(embedkit.count(tmp_path / name, **{"min_count": 1, **options}))

    return count


def test_arcs_are_counted_both_ways_with_their_labels(count):
    arcs = [("dogs", "nsubj"), ("do", "aux"), ("n't", "advmod")]
    expected = {("bark", f"{word}@{label}"): 2 for word, label in arcs}
    expected |= {(word, f"bark@{label}-of"): 2 for word, label in arcs}
    assert count("a.conllu", SENTENCE * 2, context="dependency") == expected


def test_a_treebank_also_serves_windows_over_lemmas(count):
    found = count("a.conllu", SENTENCE, context="window:size=1,side=right", field="lemma")
    assert found == {("dog", "do"): 1, ("do", "not"): 1, ("not", "bark"): 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (conllu("1 a a 7 x"), "line 1: the head"),
        (conllu("1 a a 0 x", "1 b b 0 x"), "line 2: the word's number is '1', not 2"),
        ("\n1 a a _ _ _ 0 x _ _\n", "line 2: CoNLL-U has 10 columns"),
        (conllu("1 a a _ _"), "no heads"),
    ],
)
def test_a_malformed_treebank_gets_its_line_and_cause(count, text, cause):
    with pytest.raises(InputError, match=cause):
        count("a.conllu", text, context="dependency")


def test_a_real_treebank_equals_a_plain_loop(data):
    path, expected = data / "srl/ewt-dev.conllu", Counter()
    for block in path.read_text("utf-8").split("\n\n"):
        rows = [line.split("\t") for line in block.split("\n") if line.split("\t")[0].isdigit()]
        for row in (row for row in rows if row[6] != "0"):
            word, head = row[1], rows[int(row[6]) - 1][1]
            expected.update([(head, f"{word}@{row[7]}"), (word, f"{head}@{row[7]}-of")])
    options = {
        "context": "dependency",
        "min_count": 1,
        "keep_case": True,
        "tokenizer": "whitespace",
    }
    assert cells(embedkit.count(path, **options)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "dog\tbarks\t2\ncat\tmews\nDog\tbarks\t0.5\n",
        "dog barks 2\n\ncat   mews\ndog barks 5e-1",
        "\ufeffword\tcontext\tcount\r\ndog \t barks\t2.5 \r\ncat\tmews\t\r\ncat\tnever\t0\r\n",
    ],
)
@pytest.mark.parametrize("chunk", [5, 1000])
def test_pairs_add_up_however_they_are_saved(count, monkeypatch, text, chunk):
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk)
    assert count("a.tsv", text, format="pairs") == {("dog", "barks"): 2.5, ("cat", "mews"): 1}


@pytest.mark.parametrize(
    "text",
    [
        '"word"\t"context"\t"count"\n"a,b"\t"c"\t2\n',
        ',Count,context,word\n\n0,2,c,"a,b"\n',
        'word;context\na,b;c\n"a,b";c\n',
    ],
)
def test_pairs_may_be_any_table_with_a_header(count, text):
    assert count("a.pairs", text) == {("a,b", "c"): 2}


@pytest.mark.parametrize("row", ["a,b", "a,b,1,2", "a,b,many", ",b,1"])
def test_a_malformed_row_of_a_table_gets_its_line(count, row):
    with pytest.raises(InputError, match="line 4"):
        count("a.pairs", f"word,context,count\na,b,1\n\n{row}\n")


def test_pairs_between_tabs_may_hold_spaces_and_meet_the_minimum(count):
    text = "new york\tobj of\t3\nrare\tnew york\t2\n"
    assert count("a.pairs", text, min_count=3) == {("new york", "obj of"): 3}


@pytest.mark.parametrize(
    "line", ["a", "a\tb\tc\td", "a\tb\tmany", "a\tb\t-1", "a\tb\tnan", "a\t\t3", "a\t\u200e\t3"]
)
def test_a_malformed_pair_gets_its_line(count, line):
    with pytest.raises(InputError, match="line 3"):
        count("a.pairs", f"a\tb\n\n{line}\n")


@pytest.mark.parametrize(("name", "context"), [("a.txt", "dependency"), ("a.pairs", "window")])
def test_a_context_that_the_format_lacks_is_refused(count, name, context):
    with pytest.raises(UsageError, match="needs"):
        count(name, "a b\n", context=context)
