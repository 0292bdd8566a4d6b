"""The kinds of tagger. Each learns the numbers of tags, whatever they stand for."""

from embedkit.tagging.designs.base import Design, Examples, Fitted, Given
from embedkit.tagging.designs.fields import Crf, SemiCrf
from embedkit.tagging.designs.hidden import Hmm

__all__ = ["Crf", "Design", "Examples", "Fitted", "Given", "Hmm", "SemiCrf"]
