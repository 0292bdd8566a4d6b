"""Role labellers that read a sentence from end to end, and so need no parser."""

from embedkit.srl.sequential.base import Sequential
from embedkit.srl.sequential.bilstm import BiLSTM
from embedkit.srl.sequential.fields import Crf, SemiCrf

__all__ = ["BiLSTM", "Crf", "SemiCrf", "Sequential"]
