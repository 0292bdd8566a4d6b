import numpy as np
import pytest

from embedkit import srl
from embedkit.srl.candidates import KOrder, XuePalmer
from embedkit.srl.extraction.atoms import Atoms

# [S [NP The cat] [VP was [VP [VP fed] and [VP washed [PP by [NP the vet]]]]]]
PASSIVE = (
    "The DT (S(NP* * - - (A1* / cat NN *) * - - *) / was VBD (VP* * - - * / "
    "fed VBN (VP(VP*) * - - * / and CC * * - - * / washed VBN (VP* * 01 wash (V*) / "
    "by IN (PP* * - - (A0* / the DT (NP* * - - * / vet NN *)))))) * - - *)"
)


def spans(found):
    return list(zip(*(side.tolist() for side in found.span), strict=True))


def test_xue_and_palmer_take_sisters_and_the_children_of_pps(written):
    treebank = srl.read(written(PASSIVE))
    everything = [(0, 2), (2, 3), (3, 4), (4, 5), (6, 7), (6, 9), (7, 9)]
    assert spans(XuePalmer().candidates(treebank)) == everything
    everything.remove((3, 4))
    assert spans(XuePalmer(coordinated=False).candidates(treebank)) == everything


def test_the_classic_features_of_a_passive_clause(written):
    atoms = Atoms(XuePalmer().candidates(srl.read(written(PASSIVE))))
    expected = {
        "category": ["NP", "PP"],
        "head": ["cat", "by"],
        "content": ["cat", "vet"],
        "position+voice": ["before|passive", "after|passive"],
        "subcategorisation": ["VBN PP", "VBN PP"],
        "path": ["VBN↑VP↑VP↑VP↑S↓NP", "VBN↑VP↓PP"],
        "governing-category": ["S", "VP"],
        "function": ["object:", "subject:"],
    }
    rows = np.array([0, 5])
    assert {name: atoms[name].spell(rows) for name in expected} == expected
    assert atoms.candidates.gold().spell(np.array([0, 1, 5])) == ["A1", "NEGATIVE", "A0"]


@pytest.mark.parametrize("k", [1, 2, 3])
def test_k_order_pruning_equals_the_papers_loop(written, k):
    random = np.random.default_rng(k)
    for _ in range(10):
        order = random.permutation(12).tolist()
        heads = {order[0]: -1} | {w: order[random.integers(n)] for n, w in enumerate(order) if n}
        lines = (
            f"{w + 1} w w X X _ {heads[w] + 1} dep _ _ {'_' if w != 5 else 'p.01'}"
            for w in range(12)
        )
        expected, node = {order[0]}, 5
        while node >= 0:
            level = {node}
            for _ in range(k):
                expected |= (level := {word for word in heads if heads[word] in level})
            node = heads[node]
        found = KOrder(k=k).candidates(srl.read(written(" / ".join(lines)), arguments=False))
        assert found.node.tolist() == sorted(expected - {5})


@pytest.mark.parametrize("name", ["ewt-dev.conllu", "ewt-dev.conll"])
def test_nearly_all_real_arguments_survive(data, name):
    report = srl.features(data / "srl" / name, templates="path").report
    assert report["kept"] > 0.985 * report["arguments"]
