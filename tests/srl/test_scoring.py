import pytest

from embedkit import InputError, srl


@pytest.fixture
def scored(written):
    """Score two columns of brackets, for a predicate that is the first word."""

    def scored(gold, predicted, **options):
        texts = ("go (V*) / - " + " / - ".join(column.split()) for column in (gold, predicted))
        return srl.score(*map(written, texts, ("gold", "predicted")), **options)

    return scored


@pytest.mark.parametrize(
    ("gold", "predicted", "counts"),
    [
        ("(A0* *) (A1*)", "(A0* *) (A2*)", (1, 2, 2)),
        ("(A0* *) *", "(A0*) * *", (0, 1, 1)),
        ("(A1*) * (C-A1*)", "(A1*) * (C-A1*)", (1, 1, 1)),
        ("(A1*) * (C-A1*)", "(A1*) * *", (0, 1, 1)),
        ("(A1*) * *", "(C-A1*) * *", (1, 1, 1)),
        ("(A0*) (R-A0*) (C-V*)", "(A0*) (A0*) *", (1, 2, 2)),
        ("(AM-TMP*) (A0*)", "(ARGM-TMP*) (ARG0*)", (2, 2, 2)),
    ],
)
def test_spans_are_counted_as_srl_eval_counts_them(scored, gold, predicted, counts):
    report = scored(gold, predicted)
    assert (report.correct, report.predicted, report.gold) == counts


def test_identification_classification_and_beta(scored):
    report = scored("(A0*) (A1*) (A2*) (A3*)", "(A0*) (A2*) * *", beta=2)
    assert (report.precision, report.recall) == (50, 25)
    assert (report.f1, report.f_beta) == pytest.approx((100 / 3, 5 * 50 * 25 / (4 * 50 + 25)))
    assert (report.identification.precision, report.classification.f1) == (100, 50)
    assert (report.roles["A0"].f1, report.roles["A2"].predicted) == (100, 1)


def test_an_overlap_matches_only_once(scored):
    report = scored("(A0* * *)", "(A1*) (A0*) (A0*)", match="overlap")
    assert (report.correct, report.identification.correct, report.predicted) == (1, 1, 3)


def test_senses_count_only_in_the_conll_2009_figure(written):
    text = "1 a a X X _ 2 x _ _ _ ARG0 / 2 b b X X _ 0 x _ _ {} V / 3 c c X X _ 2 x _ _ _ {}"
    gold = written(text.format("b.01", "ARG1"), "gold")
    report = srl.score(gold, written(text.format("other.1", "ARG2")))
    assert (report.f1, report.senses.f1, report.conll2009.correct) == (50, 100, 2)
    assert srl.score(gold, written(text.format("b.02", "ARG1"))).senses.f1 == 0


def test_extra_predicates_count_unless_they_were_given(written):
    gold, more = written("go (V*) / - (A1*)", "gold"), written("go (V*) (A0*) / up (A1*) (V*)")
    assert (srl.score(gold, more).precision, srl.score(gold, more).predicates.precision) == (50, 50)
    assert srl.score(gold, more, predicates="given").precision == 100


def test_different_sentences_are_refused(sample):
    with pytest.raises(InputError, match="same sentences"):
        srl.score(*sample)
