import base64
import random
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import embedkit
from embedkit import files
from embedkit.recipe import Recipe
from embedkit.text import encoder
from embedkit.text.tokenizers import TOKENIZERS


@pytest.fixture(scope="module")
def words_of(tmp_path_factory):
    path = tmp_path_factory.mktemp("text") / "text.txt"

    def words_of(text, **options):
        path.write_bytes(text.encode())
        counts = embedkit.count(path, context="window:size=1", min_count=1, **options)
        return dict(zip(counts.words, counts.vocabulary.frequencies.tolist(), strict=True))

    return words_of


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The cat, the (CAT).", "the cat the cat"),
        ("हिन्दी भाषा।", "हिन्दी भाषा"),
        ("café " + unicodedata.normalize("NFD", "café"), "café café"),
        ("don't don’t 'quoted' dogs'", "don't don't quoted dogs"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        (
            "3.14 1,000 end.Start 5. new_york well-known",
            "3.14 1,000 end start 5 new_york well known",
        ),
        ("co\u00adoperate a\u00a0b a\u200bb", "cooperate a b a b"),
        ("我爱北京，iPhone很好", "我 爱 北 京 iphone 很 好"),
        ("私はコーヒーを飲む", "私 は コーヒー を 飲 む"),
        ("กินข้าว", "กิ น ข้ า ว"),
        ("한국어 문장", "한국어 문장"),
        ("ΟΔΟΣ.ΜΙΑ οδος İstanbul", "οδος μια οδος istanbul"),
        ("a😀b — «c»", "a b c"),
    ],
)
def test_words_are_found_in_any_script(words_of, text, expected):
    assert words_of(text) == Counter(expected.split(" "))


def test_no_token_is_reserved(words_of):
    text = "<unk> </s> <pad> # nan and/or ."
    assert words_of(text, tokenizer="whitespace") == Counter(text.split())


def test_prepared_text_is_split_on_ascii_whitespace_only(words_of):
    words = ["a", "a\u00a0", "\u0085", "x\u2028y", "\u3000"]
    assert words_of("\t".join(words), tokenizer="whitespace") == Counter(words)


def test_case_can_be_kept(words_of):
    assert words_of("The the", keep_case=True) == {"The": 1, "the": 1}


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
@pytest.mark.parametrize("length", [1001, 4001, 50_000])
def test_an_oversized_token_is_skipped_whole(words_of, monkeypatch, caplog, tokenizer, length):
    monkeypatch.setattr(files, "CHUNK_BYTES", 700)
    assert words_of(f"a {'x' * length} b", tokenizer=tokenizer) == {"a": 1, "b": 1}
    assert "more than 1,000 bytes" in caplog.text


@pytest.mark.parametrize("chunk", [97, 700, 3999, 10**6])
@pytest.mark.parametrize("size", [800, 2900, 40_000])
def test_a_base64_blob_is_one_skipped_token(words_of, monkeypatch, caplog, chunk, size):
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk)
    blob = base64.b64encode(random.Random(size).randbytes(size)).decode()
    found = words_of(f"and/or base64:{blob} c++ " * 3)
    assert found == {"and": 3, "or": 3, "base64": 3, "c": 3}
    assert "Skipped 3 tokens" in caplog.text


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.text("abÉ1+/ .,'’\n-我カーกิ\u0301\u00ad\u200c", max_size=60),
    st.integers(1, 9),
    st.sampled_from(list(TOKENIZERS)),
)
def test_blocks_and_memory_never_change_the_tokens(words_of, text, chunk, tokenizer):
    text = "z " + text
    found = TOKENIZERS[tokenizer].token.findall(text)
    expected = Counter(Recipe(tokenizer=tokenizer).spelling(t) for t in found if t != "\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", chunk)
        patch.setattr(encoder, "MEMO_BYTES", 10)
        assert words_of(text, tokenizer=tokenizer) == expected
