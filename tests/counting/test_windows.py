import math
from collections import Counter

import mmh3
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import embedkit
from embedkit.counting import Context, walk
from embedkit.hashing import buckets


def cells(counts):
    matrix = counts.matrix.tocoo()
    triples = zip(matrix.row, matrix.col, matrix.data, strict=True)
    return {(counts.words[row], counts.contexts[column]): value for row, column, value in triples}


def double_loop(lines, context, min_count):
    seen = {w: n for w, n in Counter(w for line in lines for w in line).items() if n >= min_count}
    total, size, found = sum(seen.values()), context.size, Counter()
    keep = {w: min(1, math.sqrt((context.subsample or 1) * total / n)) for w, n in seen.items()}
    for line in lines:
        line = line if context.gaps else [word for word in line if word in seen]
        for i, word in enumerate(line):
            for j, other in enumerate(line):
                side = "left" if j < i else "right"
                if i == j or word not in seen or other not in seen:
                    continue
                d = 1 + sum(keep.get(passed, 1) for passed in line[min(i, j) + 1 : max(i, j)])
                reach = size if context.name == "position" else 4 * size
                if d < size + 0.5 and abs(i - j) <= reach and context.side in ("both", side):
                    decay = {"flat": 1, "linear": (size - d + 1) / size, "harmonic": 1 / d}
                    suffix = {"window": "", "direction": f"@{side}", "position": f"@{j - i:+}"}
                    weight = decay[context.decay] * keep[word] * keep[other]
                    found[word, other + suffix[context.name]] += weight
    return found


LINES = st.lists(st.lists(st.sampled_from("aaaabbcdefg"), max_size=40), max_size=5)
SPECS = st.builds(
    "{}:size={},decay={},side={},gaps={},subsample={}".format,
    st.sampled_from(["window", "direction", "position"]),
    st.sampled_from([1, 2, 5, 20]),
    st.sampled_from(["flat", "linear", "harmonic"]),
    st.sampled_from(["both", "left", "right"]),
    st.booleans(),
    st.sampled_from([0, 0, 0.0317, 1.3e-5]),
)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(LINES, SPECS, st.integers(1, 3), st.integers(1, 30), st.integers(1, 3))
def test_counts_equal_a_double_loop_at_any_block_size(lines, spec, min_count, block, threads):
    lines = [*lines, list("aaa")]
    with pytest.MonkeyPatch.context() as patch:
        for name in ("REPLAY_TOKENS", "BUFFER_CELLS"):
            patch.setattr(walk, name, block)
        patch.setattr(walk, "TOKEN_BYTES", 2**30 // block)
        patch.setattr("embedkit.workspace.base.BLOCK_CELLS", block)
        counts = embedkit.count(lines, context=spec, min_count=min_count, threads=threads)
    expected = double_loop(lines, Context.parse(spec), min_count)
    assert cells(counts) == pytest.approx(dict(expected), rel=1e-6, abs=0)


def test_threads_and_blocks_change_no_bit(topical_lines, monkeypatch):
    whole = embedkit.count(topical_lines, threads=1)
    monkeypatch.setattr(walk, "TOKEN_BYTES", 2**20)
    monkeypatch.setattr(walk, "REPLAY_TOKENS", 777)
    assert (whole.matrix != embedkit.count(topical_lines, threads=3).matrix).nnz == 0


def count(line, spec="window:size=1", **options):
    return embedkit.count([line], context=spec, min_count=1, **options)


def test_both_triangles_are_counted():
    assert cells(count(list("abcba"))) == dict.fromkeys(map(tuple, ["ab", "ba", "bc", "cb"]), 2)
    assert count(list("aa"))["a", "a"] == 2


def test_a_flat_window_has_the_known_total():
    assert count(list("abcdefg") * 9, "window:size=4").matrix.sum() == 2 * 4 * 63 - 4 * 5


def test_a_long_line_is_not_cut():
    counts = count(["x"] * 20_000 + ["p", "q"])
    assert (counts["p", "q"], counts["x", "x"]) == (1, 39_998)


def test_counts_rise_past_float32_in_the_file_too(tmp_path):
    (tmp_path / "a").write_text("a b " * (2**23 + 1))
    embedkit.count(tmp_path / "a", context="window:size=1").save(tmp_path / "c.h5")
    assert embedkit.load(tmp_path / "c.h5")["a", "b"] == 16_777_217


def test_the_last_two_of_many_words_keep_their_cell():
    words = [f"w{n:05}" for n in range(70_000)]
    counts = embedkit.count([*zip(words[:-2]), words[-2:]], context="window", min_count=1)
    assert cells(counts) == {(words[-1], words[-2]): 1, (words[-2], words[-1]): 1}


def test_views_stand_side_by_side_with_distinct_labels():
    counts = count(list("abc"), ["window:size=1", "position:size=1", "window:size=2"])
    assert [counts["a", c] for c in ("b", "b@+1", "c", "3:c")] == [1, 1, 0, 1]
    assert len(set(counts.contexts)) == counts.matrix.shape[1] == 12


def test_the_hash_is_unsigned_murmur3():
    assert buckets(["foo"], 1000, 0).tolist() == [784]


@pytest.mark.parametrize(
    "spec", ["window", "direction:subsample=1e-3", "position", "line", "document"]
)
@pytest.mark.parametrize("seed", [0, 5])
def test_a_sketch_is_the_exact_counts_hashed(topical_lines, spec, seed):
    exact = embedkit.count(topical_lines[:300], context=spec)
    expected = np.zeros((len(exact.words), 37))
    for label, column in zip(exact.contexts, exact.matrix.T.toarray(), strict=True):
        expected[:, mmh3.hash(label, seed, signed=False) % 37] += column
    sketch = embedkit.count(topical_lines[:300], context=spec, sketch=37, seed=seed)
    np.testing.assert_allclose(sketch.matrix.toarray(), expected)


def test_several_contexts_share_a_sketchs_buckets(topical_lines):
    assert embedkit.count(topical_lines, sketch=51).matrix.shape[1] == 51


def test_line_counts_every_other_word_on_it(topical_lines):
    lines = [line[: n % 13] for n, line in enumerate(topical_lines[:100])]
    expected = double_loop(lines, Context.parse("window:size=20"), 2)
    assert cells(embedkit.count(lines, context="line", min_count=2)) == expected


def test_line_refuses_a_line_past_its_limit(monkeypatch):
    monkeypatch.setattr("embedkit.counting.windows.REPLAY_TOKENS", 999)
    with pytest.raises(embedkit.InputError, match="10,001 words"):
        count(["a"] * 10_001, "line")
