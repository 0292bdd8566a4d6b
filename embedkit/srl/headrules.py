"""Which child heads a phrase of the Penn Treebank, after Collins 1999.

A rule is a list of searches, tried in turn. Each looks for any of some categories, among the
children from the left (>) or from the right (<). If none succeeds, the last one's side decides.
"""

import re

_VERBS = "VB VBD VBG VBN VBP VBZ"
_NOMINAL = "< NN NNS NNP NNPS NML NX JJR PRP; > NP; < $ ADJP PRN; < CD; < JJ JJS RB QP"
_RULES = {
    "NP NML NX NAC": _NOMINAL,
    "VP": f"> {_VERBS} MD; > VP; > TO; > ADJP JJ NN NNS NP",
    "S": "> VP; > S; > SBAR; < ADJP; < UCP; < NP",
    "SBAR": "> WHNP WHPP WHADVP WHADJP; > IN DT; > S SQ SINV SBAR FRAG",
    "SBARQ": "> SQ; > S SINV SBARQ FRAG",
    "SINV SQ": f"> {_VERBS} MD; > VP; > S SINV SQ; > ADJP NP",
    "PP WHPP": "> IN TO; > VBG VBN RP FW; > PP",
    "ADJP WHADJP": "< JJ JJR JJS; > VBN VBG; > ADJP; < NN NNS QP CD $; < RB RBR RBS WRB",
    "ADVP WHADVP": "< RB RBR RBS WRB; < ADVP; < IN JJ JJR JJS NN NP",
    "WHNP": "> WDT WP WP$; > WHADJP WHPP WHNP",
    "QP": "> $; < CD; < NN NNS JJ RB",
    "PRT CONJP": "< RP CC; < RB IN",
    "RRC": "> VP; > NP ADVP ADJP PP",
}
_SEARCHES = {
    phrase: [search.split() for search in rule.split(";")]
    for phrases, rule in _RULES.items()
    for phrase in phrases.split()
}
_PUNCTUATION = re.compile(r"[^\w$]+|-[LR]RB-|HYPH|NFP|punct|P")


def is_punctuation(label: str) -> bool:
    return bool(_PUNCTUATION.fullmatch(label))


def bare(category: str) -> str:
    """NP for NP-SBJ=1."""
    return category if category.startswith("-") else re.split(r"[-=]", category)[0]


def preference(phrase: str, child: str) -> tuple[int, bool]:
    """The child's rank as a head, where the lowest wins, and whether ties go to the right."""
    searches = _SEARCHES.get(bare(phrase), [[">"]])
    for rank, (side, *categories) in enumerate(searches):
        if bare(child) in categories:
            return rank, side == "<"
    return len(searches) + is_punctuation(child), searches[-1][0] == "<"
