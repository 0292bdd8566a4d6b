import numpy as np
import pytest

import embedkit
from embedkit import InputError


@pytest.fixture(scope="module")
def shards(topical_lines):
    """Of unlike sizes, so that their words differ and are in other orders."""
    return [topical_lines[:10], topical_lines[10:200], topical_lines[200:900]]


def counted(shards, **options):
    whole = [line for shard in shards for line in shard]
    return [embedkit.count(shard, **options) for shard in shards], embedkit.count(whole, **options)


@pytest.mark.parametrize(
    "options",
    [
        {"preset": "classic"},
        {"preset": "sketch", "dim": 50},
        {"context": ["position", "line", "window:decay=harmonic"]},
        {"context": "document:unit=line"},
    ],
)
def test_unpruned_shards_add_up_to_the_whole(shards, assert_same_counts, cramped, options):
    parts, whole = counted(shards, min_count=1, **options)
    assert_same_counts(embedkit.merge(parts), whole)


def test_shards_that_share_a_list_add_up_under_the_default_recipe(
    shards, tmp_path, assert_same_counts
):
    whole = counted(shards)[1]
    listed = zip(whole.words, whole.vocabulary.frequencies, strict=True)
    (tmp_path / "list").write_text("".join(f"{word} {count}\n" for word, count in listed))
    assert_same_counts(embedkit.merge(counted(shards, vocab=tmp_path / "list")[0]), whole)


def test_each_month_is_added_without_the_older_text(shards, tmp_path, run, assert_same_counts):
    texts = [tmp_path / f"{month}.txt" for month in range(3)]
    for path, shard in zip(texts, shards[::-1], strict=True):
        path.write_text("\n".join(map(" ".join, shard)))
    first = total = tmp_path / "first.h5"
    assert run("count", texts[0], "--min-count", 15, "-o", first).status == 0
    for text in texts[1:]:
        assert run("count", text, "--vocab", total, "-o", tmp_path / "new.h5").status == 0
        older, total = total, text.with_suffix(".h5")
        facts = run("merge", older, tmp_path / "new.h5", "-o", total, "--json").json
    assert facts["recipe"]["inputs"] == [*map(str, texts)]
    assert_same_counts(embedkit.load(total), embedkit.count(texts, vocab=first))


@pytest.mark.parametrize(("format", "context"), [("conllu", "dependency"), ("pairs", "pairs")])
def test_links_add_up(linked_files, assert_same_counts, format, context):
    options, paths = {"context": context, "min_count": 1}, linked_files[format]
    merged = embedkit.merge([embedkit.count(path, **options) for path in paths])
    assert_same_counts(merged, embedkit.count(paths, **options))


def test_fractional_pairs_are_brought_to_one_unit(tmp_path):
    for name, text in {"a": "x y 0.25\n", "b": "x y 3\nz y 9000\n", "c": "x w 700.1\n"}.items():
        (tmp_path / f"{name}.pairs").write_text(text)
    merged = embedkit.merge([embedkit.count(path, min_count=1) for path in tmp_path.iterdir()])
    np.testing.assert_allclose(merged.matrix.toarray(), [[0, 9000], [700.1, 3.25]], rtol=1e-9)


def test_sums_outgrow_32_bits_but_never_64(tmp_path):
    (tmp_path / "a.pairs").write_text(f"x y {2**31 - 1}\n")
    assert embedkit.merge([embedkit.count(tmp_path / "a.pairs")] * 2)["x", "y"] == 2**32 - 2
    (tmp_path / "a.pairs").write_text(f"x y {2**53}\n" * 500)
    with pytest.raises(InputError, match=r"2\^62"):
        embedkit.merge([embedkit.count(tmp_path / "a.pairs")] * 3)


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        ({"preset": "classic"}, {}, "left out words.* --vocab shard 1"),
        ({"min_count": 1}, {}, "subsampled by its own frequencies"),
        ({"preset": "classic", "min_count": 1}, {"keep_case": True}, "differ in --keep-case"),
        ({"preset": "classic", "min_count": 1}, {"context": "line"}, "differ in --context"),
        ({"preset": "sketch", "min_count": 1}, {"seed": 1}, "differ in --seed"),
        ({"context": "document", "min_count": 1}, {}, "document:unit=line"),
        ({"context": "document:unit=line", "min_count": 1, "sketch": 9}, {}, "without --sketch"),
    ],
)
def test_any_other_merge_is_refused_with_the_way_out(shards, one, other, reason):
    parts = embedkit.count(shards[1], **one), embedkit.count(shards[2], **one | other)
    with pytest.raises(InputError, match=reason):
        embedkit.merge(parts)


def test_a_list_without_counts_cannot_fix_the_subsampling(shards, tmp_path):
    (tmp_path / "list").write_text("red0\nthe0\nthe1\n")
    with pytest.raises(InputError, match="gave no counts"):
        embedkit.merge(counted(shards, vocab=tmp_path / "list")[0])


def test_only_counts_are_merged(vectors_file, corpus_file, tmp_path, run):
    for path, told in ((vectors_file, "holds vectors"), (corpus_file, "holds no counts")):
        assert told in run("merge", path, path, "-o", tmp_path / "c.h5").err
