"""The models that give each candidate a probability for each role."""

from embedkit.srl.labellers.base import Labeller, Scorer
from embedkit.srl.labellers.counting import Lattice, NaiveBayes
from embedkit.srl.labellers.estimators import Estimator
from embedkit.srl.labellers.network import Network
from embedkit.srl.labellers.svm import SVM

__all__ = ["SVM", "Estimator", "Labeller", "Lattice", "NaiveBayes", "Network", "Scorer"]
