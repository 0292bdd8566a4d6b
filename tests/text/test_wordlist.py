import pytest

from embedkit import InputError
from embedkit.text.wordlist import read_vocabulary


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "list").write_bytes(text.encode())
        return read_vocabulary(tmp_path / "list", "utf-8")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "the 1200\ncafé 7\n",
        "\ufeffthe\t1200\r\n\r\ncafé\t7",
        "   1200 the\n      7 café\n",
        '# my words\n"the","1,200"\n"café",7.0\n',
        "My list;;\n;;\nFrequency;POS;Word\n1200;DT;the\n7;NN;café\n",
        ",word,count\n0,the,1.2e+03\n1,café,7\n",
    ],
)
def test_a_list_is_read_however_it_is_saved(read, text):
    assert read(text) == (["the", "café"], [1200, 7])


@pytest.mark.parametrize("gap", " \t")
def test_punctuation_and_numbers_are_words(read, gap):
    words = ["the", ",", '"', "#", "#tag", ";", "1,000", "7", '""', '"', "word", "\u00a0"]
    assert read("".join(f"{word}{gap}5\n" for word in words)) == (words, [5] * len(words))
    assert read("\n".join(words)) == (words, None)


@pytest.mark.parametrize("text", ["a\nb\nc\n", "a 0\nb 1\nc 2\n", "a 5\nb\nc 3\n", '"a"\n"b"\n"c"'])
def test_ids_or_some_counts_are_not_counts(read, text):
    assert read(text) == (["a", "b", "c"], None)


def test_a_word_cannot_span_lines(read):
    with pytest.raises(InputError, match="line 3"):
        read('word,count\na,1\n"b\nc",2\nd,3\n')


@pytest.mark.parametrize("text", ["a 1\nnew york\n", "a,1\nb,0.5\n", "a 1\nb 2 3\n", "a;1\n;2\n"])
def test_a_row_that_does_not_fit_gets_its_line(read, text):
    with pytest.raises(InputError, match="line 2"):
        read(text)
