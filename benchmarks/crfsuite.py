"""python-crfsuite as a whole process, on features that `benchmarks.sequences` wrote out."""

import pickle
import sys
import time
from pathlib import Path

import pycrfsuite

OPTIONS = {"lbfgs": {"c2": 0.1, "max_iterations": 100}, "ap": {"max_iterations": 10}}

if __name__ == "__main__":
    algorithm, features, model = sys.argv[1:]
    train, dev = pickle.loads(Path(features).read_bytes())
    trainer = pycrfsuite.Trainer(algorithm, OPTIONS[algorithm], verbose=False)
    started = time.perf_counter()
    for sentence in train:
        trainer.append(*sentence)
    trainer.train(model)
    seconds = time.perf_counter() - started
    tagger = pycrfsuite.Tagger()
    tagger.open(model)
    right = [a == b for items, gold in dev for a, b in zip(tagger.tag(items), gold, strict=True)]
    print(100 * sum(right) / len(right), seconds)
