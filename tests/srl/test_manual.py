"""The manual's examples run, on the sample."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from embedkit.datasets import bundled
from embedkit.srl.extraction.atoms import ATOMS
from embedkit.srl.formats import LAYOUTS

DOCS = Path(__file__).parents[2] / "docs"
# tests/test_docs.py runs the others.
PAGES = sorted(p.name for p in DOCS.glob("*.md") if re.match("s(rl|equence)|tagging|torch", p.name))


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(run, sample_vectors, tmp_path, monkeypatch, page):
    if page in ("srl-sequences.md", "torch.md"):
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    shutil.copy(sample_vectors, "vectors.h5")
    for part in ("train", "dev"):
        for suffix in ("conllu", "conll"):
            shutil.copy(bundled(f"srl-{part}.{suffix}"), f"{part}.{suffix}")
    Path("text.txt").write_text("The board met on Monday.\n")
    text = (DOCS / page).read_text("utf-8")
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(block, {})
        # Those on the benchmarks' DATA take too long.
        for command in block.splitlines() if language == "sh" and "DATA" not in block else ():
            outcome = run(*shlex.split(command)[1:])
            assert outcome.status == 0, outcome.err


@pytest.mark.parametrize(("page", "names"), [("features", ATOMS), ("layouts", LAYOUTS)])
def test_every_name_is_listed(page, names):
    text = (DOCS / f"srl-{page}.md").read_text("utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []
