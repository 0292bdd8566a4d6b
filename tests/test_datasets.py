import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from embedkit import datasets


@pytest.fixture
def server(pairs_file, tmp_path, monkeypatch):
    """A local server, with the catalogue's only set pointing at it."""
    server = HTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=pairs_file.parent)
    )
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/{pairs_file.name}"
    entry = replace(
        datasets.entry("men"), url=url, sha256=hashlib.sha256(pairs_file.read_bytes()).hexdigest()
    )
    catalogue = {"men": entry}
    monkeypatch.setattr(datasets, "catalogue", lambda: catalogue)
    monkeypatch.setenv("EMBEDKIT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


def test_the_list_shows_credit_and_licence(run):
    assert "Bruni, Tran and Baroni 2014" in run("fetch").out
    assert all(
        entry["licence"] and len(entry["sha256"]) == 64 for entry in run("fetch", "--json").json
    )


def test_the_checksums_are_those_of_the_real_sets(data):
    for path in (data / "eval").iterdir():
        assert datasets.entry(path.stem).sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_name_works_as_a_path_and_then_offline(run, server, vectors_file):
    first = run("evaluate", vectors_file, "men", "--json")
    assert (first.json[0]["set"], first.json[0]["total"]) == ("men", 200)
    assert "CC BY 2.0" in first.err
    server.shutdown()
    server.server_close()
    assert run("evaluate", vectors_file, "men", "--json").json == first.json


def test_a_wrong_checksum_keeps_nothing(run, server, tmp_path):
    datasets.catalogue()["men"] = replace(datasets.entry("men"), sha256="0" * 64)
    assert "checksum" in run("fetch", "men").err
    assert not list((tmp_path / "cache").iterdir())


def test_being_offline_is_one_clear_message(run, server):
    server.shutdown()
    server.server_close()
    outcome = run("fetch", "men")
    assert (outcome.status, outcome.err.count("\n")) == (1, 1)
    assert "offline" in outcome.err and datasets.entry("men").url in outcome.err
