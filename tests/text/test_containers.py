import csv
import gzip
import io
import json
import pickle
import tracemalloc
import unicodedata
import zipfile
from itertools import pairwise

import fsspec
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

import embedkit
from embedkit import InputError, UsageError, files
from embedkit.recipe import Recipe
from embedkit.text import chunks, listing

TEXTS = ['the café, he said; "is open"\nall day', "a door & a key", "the door\tis shut"]
OPTIONS = {"context": ["window:size=2", "line", "document"], "min_count": 1}


def table(texts, delimiter=",", header=("id", "text")):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([header] * bool(header) + [*enumerate(texts)])
    return out.getvalue().encode()


def json_lines(texts, field="text"):
    return "".join(json.dumps({"n": 1, field: text}) + "\n" for text in texts).encode()


def parquet_file(texts):
    parquet.write_table(pa.table({"id": range(len(texts)), "text": texts}), out := io.BytesIO())
    return out.getvalue()


def articles(texts):
    docs = (f'<doc id="1" url="u" title="t">\n{t.replace("&", "&amp;")}\n\n</doc>\n' for t in texts)
    return "".join(docs).encode()


def zipped(members):
    with zipfile.ZipFile(out := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def counted(source, **options):
    counts = embedkit.count(source, **OPTIONS | options)
    return counts.words, counts.matrix.toarray().tolist()


def saved(folder, members):
    for name, data in members.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    members = {f"{number}.txt": text.encode() for number, text in enumerate(TEXTS)}
    return counted(saved(tmp_path_factory.mktemp("plain"), members))


WIKI_JSON = [{"id": "1", "revid": "2", "text": text.replace("&", "&amp;")} for text in TEXTS]
CONTAINERS = {
    "a.jsonl": json_lines(TEXTS),
    "A.JSONL.GZ": gzip.compress(json_lines(TEXTS)),
    "unnamed": json_lines(TEXTS),
    "gaps.ndjson": b"\xef\xbb\xbf" + json_lines([*TEXTS, None]).replace(b"\n", b"\r\n\r\n"),
    "cr.jsonl": json_lines(text.replace("\n", "\r") for text in TEXTS),
    "nfd.jsonl": json_lines(unicodedata.normalize("NFD", text) + "\ud83d" for text in TEXTS),
    "a.csv": table(TEXTS),
    "semicolons.CSV": b"\xef\xbb\xbfMy corpus;\r\n;\r\n" + table(TEXTS, ";", ("id", "Text")),
    "a.tsv": table(TEXTS, "\t"),
    "a.parquet": parquet_file(TEXTS),
    "wiki_00": articles(TEXTS),
    "wiki_01": "\n".join(map(json.dumps, WIKI_JSON)).encode(),
    "a.ZIP": zipped(
        {
            "d/2.parquet": parquet_file(TEXTS[2:]),
            "d/1.csv.gz": gzip.compress(table(TEXTS[:2])),
            "__MACOSX/d/1.txt": b"junk",
            "d/logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        }
    ),
}


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("chunk", [20, 1000])
def test_records_count_as_files_of_plain_text_do(tmp_path, monkeypatch, clean, name, chunk):
    monkeypatch.setattr(files, "CHUNK_BYTES", chunk)
    assert counted(saved(tmp_path, {name: CONTAINERS[name]}) / name) == clean


@pytest.mark.parametrize("name", ["A.JSONL.GZ", "a.parquet", "a.ZIP", "wiki_00"])
def test_urls_are_read_as_paths_are(tmp_path, clean, name):
    folder = f"memory://{tmp_path.name}"
    fsspec.filesystem("memory").pipe({f"{folder}/{name}": CONTAINERS[name], f"{folder}/.x": b"x"})
    assert counted(f"{folder}/{name}") == counted(folder) == clean
    parts = listing.parts_in([folder], None, "utf-8")
    assert pickle.loads(pickle.dumps(parts)) == parts
    with pytest.raises(InputError, match="absent: there is no such file"):
        counted(f"{folder}/absent")


def test_the_secrets_in_a_url_are_not_recorded():
    fsspec.filesystem("memory").pipe("memory://me:secret@host/a.txt?key=secret", b"a b")
    counts = embedkit.count("memory://me:secret@host/a.txt?key=secret", min_count=1)
    assert counts.recipe.inputs == ("memory://host/a.txt",)


def test_the_files_that_describe_a_data_set_are_not_its_text(tmp_path, clean):
    about = dict.fromkeys(["dataset_info.json", "state.json", "README.md"], b'{\n "a": 1\n}')
    assert counted(saved(tmp_path, about | {"data/train.jsonl": json_lines(TEXTS)})) == clean


def test_a_web_page_counts_as_the_text_that_it_shows(tmp_path, clean):
    pages = {
        "1.html": b'<p class="x">the caf&eacute;, he\nsaid; <b>is</b> open<br>all day',
        "2.HTM": b"<style>p {}</style><!-- no --><li>a d<i>oo</i>r &amp; a key</li>",
        "3.html": b"<script>if (a<b) go()</script><pre>the door\tis shut</pre>",
    }
    assert counted(saved(tmp_path, pages)) == clean


def test_a_folder_may_mix_containers_and_what_is_skipped_is_reported(tmp_path, clean, caplog):
    junk = {".git/x": b"a", "a.pdf": b"%PDF", "noise": np.random.default_rng(0).bytes(999)}
    texts = {"1.txt": TEXTS[0].encode(), "2/a.csv": table(TEXTS[1:2]), "3": articles(TEXTS[2:])}
    assert counted(saved(tmp_path, junk | texts)) == counted(tmp_path, format="mixed") == clean
    assert "Skipped 3 files" in caplog.text and "noise" in caplog.text


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16", "utf-16-le", "utf-16-be"])
def test_text_in_another_encoding_is_neither_skipped_nor_garbled(tmp_path, encoding):
    saved(tmp_path, {"a.txt": "достопримечательности города".encode(encoding)})
    with pytest.raises(InputError, match=r"a.txt, line 1.*--encoding"):
        counted(tmp_path)
    assert counted(tmp_path, encoding=encoding)[0] == ["города", "достопримечательности"]


def test_padding_with_nuls_is_harmless(tmp_path):
    assert counted(saved(tmp_path, {"a": b"a b" + bytes(500) + b"c"}))[0] == ["a", "b", "c"]


def test_a_field_is_chosen_by_name_or_number(tmp_path, clean):
    saved(tmp_path, {"a.jsonl": json_lines(TEXTS, "body"), "a.csv": table(TEXTS, header=())})
    assert counted(tmp_path / "a.jsonl", field="body") == clean
    assert counted(tmp_path / "a.csv", field=2) == clean
    assert "body" in counted(tmp_path / "a.jsonl", format="text")[0]
    with pytest.raises(UsageError, match="--format"):
        counted(tmp_path / "a.csv", format="text", field="body")


def test_a_stray_quotation_mark_between_tabs_swallows_no_row(tmp_path):
    saved(tmp_path, {"a.tsv": b'text\tid\n"a b\t1\n"c" d\t2\n"e\t3\nf\t4\n'})
    assert counted(tmp_path / "a.tsv")[0] == [*"abcdef"]


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.jsonl", json_lines(TEXTS, "body"), "no field 'text', but 'n', 'body'.*--field"),
        ("a.jsonl", json_lines(TEXTS)[:-5], "line 3: .* not a whole JSON object"),
        ("a.jsonl", json_lines(["a", 7]), "line 2: the field holds 7"),
        ("a.docx", zipped({"a.xml": b"a"}), "Extract its text"),
        ("a.json", b'[{"text": "a"}]', "JSON array"),
        ("a.csv", b"id,body\n1,a\n", "no field 'text', but 'id', 'body'"),
        ("a.csv", b"id,text\n1,a\n2,b, c\n", "line 3: found 3 cells"),
        ("a.csv", b'id,text\n1,"a\nb"\n2,"b\n3,c\n', "line 4: the quotation marks"),
        ("a.parquet", parquet_file(TEXTS)[:-9], "cannot be read as Parquet"),
        ("a.zip", CONTAINERS["a.ZIP"][:-30], "cannot be unzipped"),
        ("a.zip", zipped({"name": b"a"}).replace(b"name", bytes(4)), "cannot be unzipped"),
        ("a.zip", zipped({"a": b"a"})[:-6] + b"\0\1\0\0\0\0", "cannot be unzipped"),
        ("a.zip", zipped({".a": b"a"}), "holds no text files"),
        ("a.tar.gz", gzip.compress(b"a"), "Unpack it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_container_is_refused_with_the_cause(tmp_path, name, data, message):
    with pytest.raises(InputError, match=message):
        counted(saved(tmp_path, {name: data}) / name)


def test_a_record_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINE", 1000)
    monkeypatch.setattr(files, "CHUNK_BYTES", 100)
    with pytest.raises(InputError, match="line 2: the line goes on past 1,000"):
        counted(saved(tmp_path, {"a.jsonl": json_lines(["a", "b " * 900])}))


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.text("aé我 \n\r", min_size=1, max_size=30), st.sets(st.integers(1, 60)), st.integers(1, 9)
)
def test_spans_that_tile_a_file_give_the_whole(tmp_path_factory, text, cuts, chunk):
    (path := tmp_path_factory.getbasetemp() / "spans.txt").write_bytes(text.encode())
    [part] = listing.parts_in([str(path)], None, "utf-8")
    assert chunks.can_split(part, Recipe())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(files, "CHUNK_BYTES", chunk)
        spans = (range(*ends) for ends in pairwise([0, *sorted(cuts), 100]))
        found = [one for span in spans for one in chunks.chunks(part, Recipe(), span=span)]
    expected = text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n") + "\n"
    assert "".join(one.text + "$" * one.ends_file for one in found).count("$") == 1
    assert "".join(one.text for one in found) == expected


def test_only_plain_text_can_be_split(tmp_path):
    saved(
        tmp_path, {"a": gzip.compress(b"a b"), "b.csv": table(TEXTS), "c.zip": zipped({"a": "a"})}
    )
    parts = listing.parts_in([str(tmp_path)], None, "utf-8")
    assert [chunks.can_split(part, Recipe()) for part in parts] == [False] * 3


@pytest.mark.parametrize("tokenizer", ["words", "whitespace"])
def test_a_blob_counts_once_and_takes_no_room(tmp_path, monkeypatch, caplog, tokenizer):
    monkeypatch.setattr(files, "CHUNK_BYTES", 20_000)
    peaks = []
    for size in (2000, 200_000, 4_000_000):  # The first run loads the kernels.
        blob = np.random.default_rng(0).bytes(size).hex()
        saved(tmp_path, {"a": f"a {blob} b {blob[:1500]} a".encode()})
        caplog.clear()
        tracemalloc.start()
        assert embedkit.count(tmp_path, tokenizer=tokenizer, min_count=1).words == ["a", "b"]
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert "Skipped 2 tokens" in caplog.text
    assert peaks[2] < peaks[1] + 1e6
