from pathlib import Path

from embedkit import srl
from embedkit.datasets import bundled


def test_a_role_labeller_of_format_version_1_predicts_as_it_did():
    # A reranking network with vectors, from 12 sentences of the sample. Never write it again.
    model = srl.load(Path(__file__).with_name("version-1") / "srl-model.h5")
    found = model.predict(dev := bundled("srl-dev.conll"))
    assert srl.score(dev, found).f1 == 72
    assert (
        found[1].bracketed(found[1].frames[0])
        == "[ARG1 The value] is [rel written] before the update ."
    )
    assert model.predict(dev, predicates="predict").frames
