"""The manual's examples run, on a corpus that has the words they use."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
RENAMED = {"red1": "king", "red2": "queen", "blue1": "man", "blue2": "woman", "the0": "the"}
RENAMED |= {"red3": "kingly", "red4": "catlike", "red5": "warlike"}


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)


@pytest.fixture(autouse=True)
def examples(topical_lines, pairs_file, analogies_file, vectors_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = (" ".join(RENAMED.get(word, word) for word in line) for line in topical_lines)
    Path("corpus.txt").write_text("\n".join(lines))
    shutil.copy("corpus.txt", "more.txt")
    shutil.copy(pairs_file, "pairs.txt")
    shutil.copy(analogies_file, "analogies.txt")
    shutil.copy(vectors_file, "vectors.h5")


@pytest.mark.parametrize("page", ["commands", "comparing", "other-formats", "scaling"])
def test_the_commands_run(run, page):
    commands = "".join(blocks(f"docs/{page}.md", "sh")).replace("\\\n", "").splitlines()
    assert commands
    for command in commands:
        outcome = run(*shlex.split(command)[1:])
        assert outcome.status == 0, outcome.err


def test_the_code_runs():
    pages = ["README.md", "docs/python.md", "docs/file-format.md", "docs/architecture.md"]
    pages.append("docs/other-formats.md")
    code = "".join(block for page in pages for block in blocks(page, "python"))
    code += "embedkit.build('corpus.txt', weight='power:exponent=0.3')"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
