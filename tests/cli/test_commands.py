import os
import pty
import shlex
import signal
import subprocess
import sys

import numpy as np
import pytest

import embedkit
from embedkit.cli import COMMANDS

EMBEDKIT = [sys.executable, "-m", "embedkit"]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_imports_nothing_heavy(command):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import embedkit.__main__"
    )
    out = subprocess.check_output([sys.executable, "-c", script, *command.split(), "-h"], text=True)
    assert out.startswith("usage: embedkit")
    assert "numpy" not in out.split()


def test_from_text_to_answers(run, corpus_file, pairs_file, analogies_file):
    assert run("count", corpus_file, "-o", "c.h5", "--json").json["kind"] == "counts"
    built = run("build", "c.h5", "--dim", 10, "-o", "v.h5")
    assert (built.status, built.out) == (0, "")
    near = run("similar", "v.h5", "red1", "--minus", "red2", "blue2", "-k", 3, "--json").json
    assert [one["word"][:4] for one in near] == ["blue"] * 3
    scores = run("evaluate", "v.h5", pairs_file, analogies_file, "--json").json
    assert [(s["set"], s["kind"], s["total"]) for s in scores] == [
        ("pairs", "similarity", 200),
        ("analogies", "analogy", 60),
    ]
    assert f"{scores[0]['score']:.3f}" in run("evaluate", "v.h5", pairs_file).out
    assert run("export", "v.h5", "--to", "word2vec", "-o", "v.txt", "--json").json["dim"] == 10


@pytest.mark.parametrize(
    "options",
    ["--dim 7 --keep-case --seed 3", "--preset sketch --dim 20", "--reduce glove --dim 3"],
)
def test_info_gives_the_command_that_rebuilds_a_file(run, corpus_file, tmp_path, options):
    (tmp_path / "it's $x").write_bytes(corpus_file.read_bytes())
    run("build", "it's $x", "-o", "v.h5", *options.split())
    before, command = embedkit.load("v.h5"), run("info", "v.h5", "--json").json["command"]
    assert command in run("info", "v.h5").out
    assert run(*shlex.split(command)[1:]).status == 0
    assert np.array_equal(embedkit.load("v.h5").matrix, before.matrix)


def test_methods_lists_names_with_their_keys(run):
    window = next(one for one in run("methods", "--json").json if one["name"] == "window")
    assert {"size", "decay", "side", "gaps", "subsample"} <= {key["key"] for key in window["keys"]}
    assert "smoothing=1" in run("methods").out


def test_the_demo_finds_sensible_neighbours(run):
    neighbours = run("demo", "--json").json["neighbours"]
    assert {"two", "four"} & set(neighbours["three"])
    assert "smaller" in neighbours["larger"]


@pytest.mark.parametrize(
    ("command", "status", "message"),
    [
        ("build empty -o old", 1, "no words"),
        ("build missing -o old", 1, "'missing' is not a file"),
        ("build latin -o old", 1, "latin, line 2"),
        ("build latin -o nowhere/v.h5", 1, "Cannot write"),
        ("build latin -o .", 1, "folder"),
        ("build old -o old", 2, "also an input"),
        ("build latin -o old --dim many", 2, "--dim"),
        ("build latin -o old --reduce svdd", 2, "'svd'"),
        ("build latin -o old --encoding klingon", 2, "no encoding"),
        ("build latin -o old --fast", 2, "--fast"),
        ("build VECTORS -o old", 1, "holds vectors"),
        ("count latin -o old --dim 5", 2, "--dim"),
        ("evaluate VECTORS simlex", 1, "'simlex999'"),
        ("biuld", 2, "'build'"),
        ("info latin", 1, "not an HDF5 file"),
        ("info missing", 1, "missing"),
        ("similar VECTORS qqq", 1, "not in the vocabulary"),
        ("similar VECTORS red1 --metric l7", 2, "no metric"),
        ("evaluate VECTORS missing", 1, "missing"),
        ("export VECTORS --to yaml -o old", 2, "word2vec"),
    ],
)
def test_a_mistake_gets_one_line_and_harms_nothing(
    run, tmp_path, vectors_file, command, status, message
):
    for name, content in {"empty": b"", "latin": b"a\ncaf\xe9 ", "old": b"old"}.items():
        (tmp_path / name).write_bytes(content)
    outcome = run(*[vectors_file if part == "VECTORS" else part for part in command.split()])
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1)
    assert message in outcome.err
    assert (tmp_path / "old").read_bytes() == b"old"
    assert len(list(tmp_path.iterdir())) == 3


def test_ctrl_c_leaves_the_old_file(tmp_path):
    (tmp_path / "old").write_text("old")
    process = subprocess.Popen(
        [*EMBEDKIT, "build", "-", "-o", "old"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    process.stdin.write(b"a b c\n" * 500_000)  # This returns only once the build is reading.
    process.send_signal(signal.SIGINT)
    assert process.communicate()[1] == b"embedkit: Interrupted.\n"
    assert process.returncode == 130
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_progress_shows_on_a_terminal_only(corpus_file):
    command = [*EMBEDKIT, "count", corpus_file, "-o", "c.h5"]
    assert b"\x1b" not in subprocess.run(command, capture_output=True, check=True).stderr
    screen, terminal = pty.openpty()
    with subprocess.Popen(command, stderr=terminal, env=os.environ | {"TERM": "xterm"}):
        shown = b""
        while b"Wrote" not in shown and b"Error" not in shown:
            shown += os.read(screen, 1 << 16)
    assert b"tokens/s" in shown


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run([*EMBEDKIT, "fetch"], stdout=writer, stderr=subprocess.PIPE).stderr == b""


def test_a_word_cannot_steer_the_terminal(run):
    embedkit.build([["a", "\x1b[2j", "b", "a"]], min_count=1).save("v.h5")
    out = run("similar", "v.h5", "a").out
    assert "\\x1b[2j" in out and "\x1b" not in out


def test_a_folder_may_hold_the_output_but_its_text_is_never_replaced(run, corpus_file, tmp_path):
    (tmp_path / "a.txt").write_bytes(corpus_file.read_bytes())
    assert [run("count", ".", "-o", name).status for name in ("c.h5", "c.h5", "a.txt")] == [0, 0, 2]


def test_an_ascii_locale_changes_nothing(tmp_path):
    (tmp_path / "ü.txt").write_text("café thé crème café", "utf-8")
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    subprocess.run(
        [*EMBEDKIT, "build", "ü.txt", "--min-count=1", "-o", "v.h5"], env=env, check=True
    )
    found = subprocess.check_output([*EMBEDKIT, "similar", "v.h5", "café"], env=env)
    assert sorted(found.decode().split()[::2]) == ["crème", "thé"]


def test_the_work_goes_on_when_nobody_reads_its_notes(tmp_path):
    (tmp_path / "in").write_text("a 1 2\na 3 4\n")
    reader, writer = os.pipe()
    os.close(reader)
    subprocess.run([*EMBEDKIT, "import", "in", "-o", "v.h5"], stderr=writer, check=True)
    assert embedkit.load("v.h5").words == ["a"]


@pytest.mark.parametrize(
    ("command", "hint"),
    [
        ("build TEXT --dims 5 -o v.h5", "Did you mean '--dim'?"),
        ("build TEXT --window 5 -o v.h5", "--context window:size=5"),
        ("build TEXT --dim 5 -o v.txt", "It is HDF5"),
        ("compare TEXT --eval SET SET", "repeat it"),
        ("similar VECTORS red1 - red2", "--minus"),
        ("similar TEXT red1", "is not a word and its numbers"),
        ("evaluate VECTORS VECTORS", "order of the arguments"),
    ],
)
def test_a_common_slip_gets_a_hint(run, corpus_file, vectors_file, pairs_file, command, hint):
    paths = {"TEXT": corpus_file, "VECTORS": vectors_file, "SET": pairs_file}
    assert hint in run(*(paths.get(word, word) for word in command.split())).err


def test_help_is_a_command_too(run):
    assert run("help").out == run("--help").out != ""
