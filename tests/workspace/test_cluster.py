"""On a real scheduler and worker processes, on loopback."""

import os
import signal
import socket

import numpy as np
import pytest

import embedkit
from embedkit import progress

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(host="127.0.0.1", **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.mark.parametrize("context", [None, "line", "document", "document:unit=file"])
def test_counts_equal_a_local_run(client, corpus_file, assert_same_counts, context):
    remote = embedkit.count(corpus_file, context=context, max_vocab=300, cluster=client)
    assert_same_counts(remote, embedkit.count(corpus_file, context=context, max_vocab=300))


@pytest.mark.parametrize(("format", "context"), [("conllu", "dependency"), ("pairs", "pairs")])
def test_links_equal_a_local_run(client, linked_files, assert_same_counts, format, context):
    remote = embedkit.count(linked_files[format], context=context, cluster=client)
    assert_same_counts(remote, embedkit.count(linked_files[format], context=context))


def test_one_file_and_its_counts_are_shared_among_the_workers(client, corpus_file):
    counts = embedkit.count(corpus_file.as_uri(), preset="classic", cluster=client)
    holders = client.who_has([held.future for held in counts.views[0].cells.held])
    assert len({worker for workers in holders.values() for worker in workers}) == 2


@pytest.mark.parametrize("options", [{}, {"reduce": "pca"}, {"reduce": "hash"}])
def test_vectors_equal_a_local_run(client, tmp_path, options):
    lines = np.random.default_rng(0).zipf(1.2, (1500, 20)).astype(str)
    (text := tmp_path / "text").write_text("\n".join(map(" ".join, lines)))
    options |= {"dim": 8, "min_count": 1, "max_vocab": 800}
    remote = embedkit.build(text, cluster=client, **options).matrix
    np.testing.assert_allclose(remote, embedkit.build(text, **options).matrix, atol=1e-3)


def test_the_command_takes_an_address_and_relative_paths(
    client, corpus_file, tmp_path, run, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "text").write_bytes(corpus_file.read_bytes())
    where = "--cluster", client.scheduler.address
    assert run("count", "text", *where, "-o", "c.h5").status == 0
    assert run("build", "c.h5", "--dim", 8, *where, "-o", "v.h5").status == 0
    expected = embedkit.build("text", dim=8).matrix
    np.testing.assert_allclose(embedkit.load("v.h5").matrix, expected, atol=1e-3)


def test_a_workers_error_reaches_the_user(client, tmp_path):
    (tmp_path / "text").write_bytes(b"caf\xe9 au lait\n")
    with pytest.raises(embedkit.InputError, match="--encoding"):
        embedkit.count(tmp_path / "text", cluster=client)
    with pytest.raises(embedkit.UsageError, match="token lists"):
        embedkit.count([["a"]], cluster=client)


def test_a_worker_killed_in_the_middle_changes_nothing(client, corpus_file, assert_same_counts):
    victims, silent, started = [], progress.display.get(), []

    def killing(name, *others):
        started.append(name)
        if started == ["Reading", "Counting", "Counting"]:  # Text and one view are on the workers.
            victims.append(min(client.run(os.getpid).values()))
            os.kill(victims[0], signal.SIGKILL)
        return silent(name, *others)

    token = progress.display.set(killing)
    try:
        remote = embedkit.count(corpus_file, cluster=client)
    finally:
        progress.display.reset(token)
    assert victims
    assert_same_counts(remote, embedkit.count(corpus_file))


def test_an_unreachable_scheduler_is_a_clear_error(corpus_file, tmp_path, run, monkeypatch):
    monkeypatch.setattr("embedkit.workspace.cluster.CONNECT_SECONDS", 0.5)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        outcome = run("count", corpus_file, "--cluster", address, "-o", tmp_path / "c.h5")
    assert outcome.status == 1
    assert f"Cannot reach a Dask scheduler at {address}" in outcome.err
