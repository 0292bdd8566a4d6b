import pytest

from embedkit import UsageError
from embedkit.counting import Context
from embedkit.reduction import Reduction
from embedkit.weighting import PPMI, Weighting

METHODS = [(f, m) for f in (Context, Weighting, Reduction) for m in f.known.values()]


@pytest.mark.parametrize(("family", "method"), METHODS)
def test_a_method_survives_its_own_spec(family, method):
    assert family.parse(str(method())) == method()
    assert method().short == method.name


def test_a_spec_and_its_object_are_the_same():
    assert Weighting.parse(" ppmi: smoothing = 0.75 ") == Weighting.parse(PPMI(smoothing=0.75))
    assert str(PPMI(smoothing=0.75)) == "ppmi:smoothing=0.75,shift=1"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("windw", "Did you mean 'window'"),
        ("window:sise=3", "no key 'sise'"),
        ("window:size=0", "from 1 to 1000, not 0"),
        ("window:size=2.5", "whole number"),
        ("window:size", "whole number"),
        ("window:subsample=nan", "from 0 to 1"),
        ("window:decay=fast", "flat, linear or harmonic"),
        ("window:gaps=maybe", "true or false"),
        ("window:size=1,size=2", "twice"),
        (PPMI(), "SPEC string"),
    ],
)
def test_a_bad_spec_is_told_what_is_allowed(spec, message):
    with pytest.raises(UsageError, match=message):
        Context.parse(spec)
