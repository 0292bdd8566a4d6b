import numpy as np
import pytest

NAMES = {"PER": ["Ann", "Bo", "Cy"], "LOC": ["Rome", "Oslo", "Lima"]}
# The labels of a chunk of one word, and of three.
SPELLINGS = {
    "BIO": ("B", "BII"),
    "IOB1": ("I", "III"),
    "BIOES": ("S", "BIE"),
    "BILOU": ("U", "BIL"),
}


@pytest.fixture
def entities(tmp_path):
    """Write a file of word, tag and entity. A name that starts with Mr may follow another."""

    def entities(scheme="BIO", seed=0):
        random, lines = np.random.default_rng(seed), ["-DOCSTART- -X- O", ""]
        for _ in range(60):
            for kind in random.choice(list(NAMES), 2):
                marks = SPELLINGS[scheme][random.integers(2)]
                lines.append(f"{random.choice(['saw', 'near', '#'])} x O")
                lines += [f"{random.choice(NAMES[kind])} N {mark}-{kind}" for mark in marks]
                if kind == "PER":
                    lines.append(f"Mr N {SPELLINGS[scheme][0].replace('I', 'B')}-PER")
            lines.append("")
        path = tmp_path / f"{scheme}-{seed}.txt"
        path.write_text("\n".join(lines) + "\n")
        return path

    return entities
