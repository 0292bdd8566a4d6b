"""The manual's examples run, on a corpus that has the words they use."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import embedkit
from embedkit import cli

ROOT = Path(__file__).parent.parent
RENAMED = {"red1": "king", "red2": "queen", "blue1": "man", "blue2": "woman", "the0": "the"}
RENAMED |= {"red3": "kingly", "red4": "catlike", "red5": "warlike"}
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
# tests/srl/test_manual.py runs the others.
OF_VECTORS = [page for page in PAGES if not re.match("docs/(s(rl|equence)|tagging|torch)", page)]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


def commands(page, language="sh"):
    text = "".join(blocks(page, language)).replace("\\\n", "")
    found = re.findall(r"^(?:\$ )?embedkit (.*)", text, re.MULTILINE)
    return [shlex.split(command, comments=True) for command in found]


def runnable(page):
    """Those on the benchmarks' DATA take too long."""
    return [command for command in commands(page) if "DATA" not in " ".join(command)]


@pytest.fixture(autouse=True)
def examples(topical_lines, pairs_file, analogies_file, vectors_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = (" ".join(RENAMED.get(word, word) for word in line) for line in topical_lines)
    Path("corpus.txt").write_text("\n".join(lines))
    shutil.copy("corpus.txt", "more.txt")
    Path("notes").mkdir()
    shutil.copy("corpus.txt", "notes")
    Path("reviews.csv").write_text("id,review\n1,The king met the queen.\n")
    shutil.copy(pairs_file, "pairs.txt")
    shutil.copy(analogies_file, "analogies.txt")
    shutil.copy(vectors_file, "vectors.h5")


@pytest.mark.parametrize("page", list(filter(runnable, OF_VECTORS)))
def test_the_commands_run(run, page):
    for command in runnable(page):
        outcome = run(*command)
        assert outcome.status == 0, outcome.err


def test_even_the_commands_that_need_real_data_or_a_cluster_are_well_formed():
    shown = [command for page in PAGES for command in commands(page, "(?:sh|console|text)")]
    assert any("--cluster" in command for command in shown)
    for command in shown:
        words = 1 if command[0] in cli.COMMANDS else 2
        cli.parser_of(" ".join(command[:words])).parse_intermixed_args(command[words:])


def test_the_references_name_every_command_and_call():
    pages = [(ROOT / "docs" / name).read_text("utf-8") for name in ("commands.md", "python.md")]
    assert [name for name in cli.COMMANDS if f"`{name}`" not in pages[0]] == []
    assert [name for name in embedkit.__all__ if f"`{name}" not in pages[1]] == []


def test_the_code_runs():
    code = "".join(block for page in OF_VECTORS for block in blocks(page, "python"))
    code += "embedkit.build('corpus.txt', weight='power:exponent=0.3')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
