"""Real English that is on every machine: the docstrings of Python and of our libraries."""

import re
import sysconfig
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

LIBRARIES = ("numpy", "scipy", "numba", "h5py", "rich", "sklearn", "matplotlib")
SKIPPED = {"site-packages", "dist-packages", "test", "tests", "__pycache__"}

_DOCSTRING = re.compile(r'"""(.*?)"""', re.DOTALL)
_PROSE_WORD = re.compile(r"(?<!\S)[A-Za-z]+[.,:;]?(?!\S)")


def _modules(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path.suffix == ".py":
            yield path
        elif path.is_dir() and path.name not in SKIPPED:
            yield from _modules(path)


def paragraphs() -> list[str]:
    """Each distinct paragraph that reads as prose and not as code, on one line."""
    specs = filter(None, map(find_spec, LIBRARIES))
    folders = [Path(spec.origin).parent for spec in specs if spec.origin]
    found: dict[str, None] = {}
    for folder in [Path(sysconfig.get_path("stdlib")), *folders]:
        for module in _modules(folder):
            for docstring in _DOCSTRING.findall(module.read_text("utf-8", errors="replace")):
                for paragraph in docstring.split("\n\n"):
                    words = paragraph.split()
                    if len(words) > 3 and len(_PROSE_WORD.findall(paragraph)) > 0.7 * len(words):
                        found[" ".join(words)] = None
    return list(found)
