import pytest

from embedkit import InputError
from embedkit.evaluation.sets import read_set


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "set").write_bytes(text.encode())
        return read_set(tmp_path / "set")

    return read


@pytest.mark.parametrize(
    "text",
    [
        "cat dog 7.5\nsun  moon 3\n",
        '\ufeffWord 1,Word 2,Human (mean)\r\n"cat",dog,7.5\r\n,,\r\nsun, moon,3',
        "# ratings\ncat;dog;7,5\nsun;moon;3\n",
        "cat\tdog\tN\t7.5\tNONE\nsun\tmoon\tN\t3\tNONE\n",
        "My ratings\n\nscore\tword1\tword2\tsd\n7.5\tcat\tdog\t1\n3\tsun\tmoon\t2\n",
        "word1,word2,mean_freq,score\ncat,dog,1,7.5\nsun,moon,2,3\n",
        "SD(SimLex)\tword1\tword2\tSimLex999\n1\tcat\tdog\t7.5\n2\tsun\tmoon\t3\n",
        "# Word 1\tWord 2\tsd\tscore\ncat\tdog\t1\t7.5\nsun\tmoon\t1\t3\n",
        'word2,word1,score,note\ndog,cat,"7,5","pets,\nboth"\nmoon,sun,3,\n',
        "id,word1,word2,rating\n1,cat,dog,7.5\n2,sun,moon,3\n",
    ],
)
def test_pairs_are_read_however_they_are_saved(read, text):
    items = read(text)
    assert (items.pairs, items.ratings) == ([("cat", "dog"), ("sun", "moon")], [7.5, 3])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a b 1\nc d high\ne f 2\n", "line 2"),
        ("a b 1\nc d\ne f 2\n", "line 2"),
        ("a b n/a\nc d 1\ne f 2\n", "line 1"),
        ("word1,word2,score\na,b,\nc,d,1\ne,f,2\n", "line 2"),
        ("a,b,7,5\nc,d,3,1\n", "both hold numbers"),
        (": part\na b c d\na b c\n", "line 3"),
        ("N,a,b,7\nN,c,d,3\n", "may not be the words"),
        ("word1 word2 word3 word4\n", "no analogies"),
        ("\n", "no word pairs"),
    ],
)
def test_a_row_is_never_dropped_in_silence(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_a_first_row_with_no_rating_is_reported(read, caplog):
    assert len(read("a b\nc d 1\ne f 2\n").pairs) == 2
    assert "line 1 has no rating" in caplog.text


def test_a_row_that_passes_for_a_comment_is_reported(read, caplog):
    assert read("wa b 1\n#c d 2\ne f 3\n").pairs == [("wa", "b"), ("e", "f")]
    assert "line 2 starts with #" in caplog.text


def test_analogies_may_have_a_title_and_named_columns(read):
    assert read("Mine\nid;word3;word4;word1;word2\n1;c;d;a;b\n").questions == [list("abcd")]


def test_analogies_keep_their_sections(read):
    items = read(": one part\na b c d\n: two\ne f g h\n")
    assert (items.questions, items.sections) == ([list("abcd"), list("efgh")], ["one part", "two"])


def test_the_standard_sets_are_read_whole(data):
    sets = [read_set(path) for path in sorted((data / "eval").iterdir())]
    sizes = [len(getattr(items, "pairs", None) or items.questions) for items in sets]
    assert sizes == [19_544, 3000, 8000, 771, 2034, 999, 3500, 353]
    assert (sets[5].ratings[0], sets[6].ratings[0]) == (1.58, 6.81)
