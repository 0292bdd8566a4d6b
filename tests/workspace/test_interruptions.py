import os
import resource
import signal
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pytest

import embedkit
from embedkit.counting import walk
from embedkit.workspace import folder
from embedkit.workspace.held import OnDisk

OPTIONS = {"preset": "classic", "dim": 8}


@pytest.fixture
def text(corpus_file, tmp_path):
    (tmp_path / "text").write_bytes(corpus_file.read_bytes())
    return tmp_path / "text"


@pytest.fixture
def tmp(tmp_path):
    (tmp_path / "tmp").mkdir()
    return tmp_path / "tmp"


@contextmanager
def counting_shards(most=None):
    """Lists the shards that are counted, and presses Ctrl-C after `most` of them."""
    seen, runs = [], walk._Plan.runs

    def watched(self, shard, *others):
        if len(seen) == most:
            raise KeyboardInterrupt
        seen.append(shard.number)
        return runs(self, shard, *others)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(walk._Plan, "runs", watched)
        yield seen


@pytest.fixture
def interrupted(cramped, text, tmp):
    with counting_shards(2), pytest.raises(KeyboardInterrupt):
        embedkit.build(text, tmp=tmp, **OPTIONS)
    [work] = tmp.iterdir()
    return work


def test_the_same_call_goes_on_from_the_finished_work(interrupted, text, tmp, monkeypatch, caplog):
    expected = embedkit.build(text, **OPTIONS).matrix
    monkeypatch.setattr("embedkit.text.reading._read_files", lambda *given: pytest.fail("Read."))
    with counting_shards() as seen:
        assert np.array_equal(embedkit.build(text, tmp=tmp, **OPTIONS).matrix, expected)
    assert seen[0] == 2
    assert "Resuming" in caplog.text
    assert not list(tmp.iterdir())


@pytest.mark.parametrize("change", ["text", "option", "zeros", "missing", "journal"])
def test_changed_or_damaged_work_is_done_again(interrupted, text, tmp, caplog, change):
    options = OPTIONS | {"min_count": 60 if change == "option" else None}
    largest = max(interrupted.glob("?" * 32), key=os.path.getsize)
    if change == "text":
        text.write_text(text.read_text().replace("red", "tan"))
    elif change == "zeros":
        largest.write_bytes(bytes(largest.stat().st_size))
    elif change == "missing":
        largest.unlink()
    elif change == "journal":
        (interrupted / folder.JOURNAL).write_text('{"job": ')
    resumed = embedkit.build(text, tmp=tmp, **options)
    assert np.array_equal(resumed.matrix, embedkit.build(text, **options).matrix)
    assert "starts afresh" in caplog.text
    assert not list(tmp.iterdir())


def test_abandoned_work_is_deleted_after_a_week(interrupted, tmp):
    embedkit.count([["a"] * 5], tmp=tmp)
    assert interrupted.exists()
    os.utime(interrupted / folder.JOURNAL, (0, 0))
    embedkit.count([["a"] * 5], tmp=tmp)
    assert not interrupted.exists()


def test_two_jobs_on_one_text_keep_apart(cramped, text, tmp, assert_same_counts):
    first = embedkit.count(text, tmp=tmp, context="line")
    assert_same_counts(embedkit.count(text, tmp=tmp, context="line"), first)


def test_a_folder_that_others_can_write_to_is_not_used(cramped, text, tmp):
    planted = folder.usual_path(tmp, [str(text)])
    planted.mkdir()
    planted.chmod(0o777)
    (planted / "mine").touch()
    embedkit.build(text, tmp=tmp, **OPTIONS)
    assert [*tmp.rglob("*")] == [planted, planted / "mine"]


def test_hundreds_of_spills_need_few_open_files(
    cramped, text, tmp, monkeypatch, assert_same_counts
):
    expected = embedkit.count(text, preset="classic")
    monkeypatch.setattr("embedkit.workspace.base.BLOCK_CELLS", 10**6)
    monkeypatch.setattr(walk, "REPLAY_TOKENS", 100)
    monkeypatch.setattr(walk, "TOKEN_BYTES", 400)
    monkeypatch.setattr("embedkit.workspace.base.FAN_IN", 1000)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    highest = max(map(int, os.listdir("/dev/fd")))
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(64, highest + 20), limits[1]))
    try:
        embedkit.count(text, tmp=tmp, preset="classic").save(text.with_suffix(".h5"))
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert_same_counts(embedkit.load(text.with_suffix(".h5")), expected)
    assert not list(tmp.iterdir())


def test_a_full_disk_is_named_and_left_clean(cramped, text, tmp, run, monkeypatch):
    write, written = OnDisk.write, []

    def filling(path, arrays):
        written.append(path)
        if len(written) > 40:
            with open("/dev/full", "wb", 0) as full:
                full.write(b"x")
        return write(path, arrays)

    monkeypatch.setattr(OnDisk, "write", filling)
    (out := text.with_suffix(".h5")).write_text("older")
    outcome = run("build", text, "--tmp", tmp, "-o", out)
    assert outcome.status == 1
    assert "No space left on device. Free some space there" in outcome.err
    assert (out.read_text(), list(tmp.iterdir())) == ("older", [])


# Kills itself at the given call of a function that writes.
DYING = """
import itertools, os, sys
from embedkit import cli, store
from embedkit.workspace import base, bounded, held, journal
base.SHARD_BYTES = 50_000
bounded.FIRST_ALLOWANCE = bounded.FILL = bounded.WORTH_SECONDS = 0
calls, last = itertools.count(), int(sys.argv[2])
owner, name = {"block": (held, "checksum"), "output": (store, "write_vectors")}[sys.argv[1]]
real = getattr(owner, name)
setattr(owner, name, lambda *a: os.kill(os.getpid(), 9) if next(calls) == last else real(*a))
sys.exit(cli.run(sys.argv[3:]))
"""


@pytest.mark.parametrize(("place", "call"), [("block", 1), ("block", 17), ("output", 0)])
def test_a_kill_harms_no_output_and_leaves_nothing_for_good(text, tmp, run, place, call):
    (out := text.with_suffix(".h5")).write_text("older")
    command = ["build", text, "--preset", "classic", "--dim", "8", "--tmp", tmp, "-o", out]
    killed = subprocess.run([sys.executable, "-c", DYING, place, str(call), *command])
    assert (killed.returncode, out.read_text()) == (-signal.SIGKILL, "older")
    assert list(tmp.iterdir())
    assert run(*command).status == 0
    expected = embedkit.build(text, **OPTIONS).matrix
    np.testing.assert_allclose(embedkit.load(out).matrix, expected, atol=1e-5)
    assert sorted(text.parent.rglob("*")) == [text, out, tmp]
