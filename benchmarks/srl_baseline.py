"""What a capable user writes today: 30 templates, DictVectorizer and LinearSVC. It has its own
reader, and takes Universal Propositions (.conllu) or PropBank's release layout.

    srl_baseline.py train DATA MODEL | predict MODEL DATA OUT | features DATA OUT
"""

import pickle
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from scipy import sparse
from sklearn.feature_extraction import DictVectorizer
from sklearn.svm import LinearSVC


@dataclass(eq=False)
class Node:
    label: str
    start: int
    end: int
    head: int
    parent: "Node | None" = None
    children: list["Node"] = field(default_factory=list)


def sentences(path: str) -> Iterator[list[list[str]]]:
    for block in Path(path).read_text("utf-8").split("\n\n"):
        if path.endswith("conllu"):
            rows = [
                line.split("\t") for line in block.splitlines() if line.split("\t")[0].isdigit()
            ]
        else:
            rows = [line.split() for line in block.splitlines()]
        if rows:
            yield rows


def dependencies(rows: list[list[str]]) -> list[Node]:
    nodes = [Node(row[7], word, word + 1, word) for word, row in enumerate(rows)]
    for node, row in zip(nodes, rows, strict=True):
        if row[6] != "0":
            node.parent = nodes[int(row[6]) - 1]
            node.parent.children.append(node)
    return nodes


def constituents(rows: list[list[str]]) -> list[Node]:
    stack, leaves = [Node("", 0, 0, 0)], []
    for word, row in enumerate(rows):
        for label in [*row[5].split("*")[0].split("(")[1:], row[4]]:
            stack.append(Node(label, word, word + 1, word, stack[-1]))
            stack[-2].children.append(stack[-1])
        leaves.append(stack.pop())
        for _ in range(row[5].count(")")):
            node = stack.pop()
            kinds = {"NP": ("NN", "PRP", "NP"), "S": ("VP",), "VP": ("VB", "VP")}.get(
                node.label, ()
            )
            found = [child for child in node.children if child.label.startswith(kinds)]
            node.end, node.head = word + 1, (found or node.children)[-(node.label == "NP")].head
    return leaves


def candidates(predicate: Node, spans: bool) -> Iterator[tuple[Node, str]]:
    node: Node | None = predicate
    below, path = None, ""
    while node:
        if below and not spans:
            yield node, path
        for child in node.children:
            if child is not below:
                down = f"{path}{node.label * spans}↓{child.label}"
                yield child, down
                if spans and child.label == "PP":
                    yield from ((inner, f"{down}↓{inner.label}") for inner in child.children)
        below, path, node = node, f"{path}{node.label}↑", node.parent


def gold(rows: list[list[str]], column: int, spans: bool) -> dict[tuple[int, int], str]:
    roles, role, start = {}, "", 0
    for word, cell in enumerate(row[column] for row in rows):
        if cell.startswith("(") or not spans:
            role, start = cell.strip("(*)"), word
        if cell.endswith(")") or not spans:
            roles[start, word + 1] = role
    return roles


def frames(rows: list[list[str]], spans: bool) -> Iterator[list[tuple[Node, dict[str, str], str]]]:
    """For each predicate: its candidates, their features and their roles."""
    leaves = constituents(rows) if spans else dependencies(rows)
    words, tags = [row[3 if spans else 2].lower() for row in rows], [row[4] for row in rows]
    at = 7 if spans else 10
    marked = [word for word, row in enumerate(rows) if row[at] not in ("-", "_", "")]
    for column, word in enumerate(marked, at + 1):
        leaf, roleset, roles = leaves[word], rows[word][at], gold(rows, column, spans)
        clause = leaf.parent if spans and leaf.parent else leaf
        subcat = " ".join(child.label for child in clause.children)
        perfect = {"have", "has", "had", "'ve"} & set(words[max(0, word - 3) : word])
        voice, lemma = str(tags[word] == "VBN" and not perfect), roleset.split(".")[0]
        frame = []
        for node, path in candidates(leaf, spans):
            head, side, kind = words[node.head], str(node.head < word), node.label
            markers = (words[c.head] for c in node.children if c.label in ("case", "mark", "IN"))
            marker, last = next(markers, ""), node.children[-1].head if node.children else node.head
            values = (
                *(lemma, roleset, tags[word], voice, subcat, clause.label, kind, head, marker),
                *(tags[node.head], side, path, words[node.start], words[last]),
                str(min(10, abs(node.head - word))),
                node.parent.label if node.parent else "",
                " ".join(child.label for child in node.children),
                *(f"{roleset} {value}" for value in (path, kind, head, f"{marker} {kind}")),
                *(f"{path} {value}" for value in (tags[word], subcat, head, marker)),
                f"{roleset} {kind} {side} {voice}",
                f"{path} {side} {voice}",
                f"{kind} {side} {tags[node.head]}",
                f"{marker} {head} {words[last]}",
                f"{path} {words[node.parent.head] if node.parent else ''}",
            )
            role = roles.get((node.start, node.end), "_")
            frame.append((node, {f"t{n}": value for n, value in enumerate(values)}, role))
        yield frame


def examples(path: str) -> tuple[list[dict[str, str]], list[str]]:
    spans = not path.endswith("conllu")
    found = [one for rows in sentences(path) for frame in frames(rows, spans) for one in frame]
    return [one[1] for one in found], [one[2] for one in found]


def train(data: str, model: str) -> None:
    rows, labels = examples(data)
    vectorizer = DictVectorizer()
    matrix = vectorizer.fit_transform(rows)
    matrix.indices, matrix.indptr = matrix.indices.astype("int32"), matrix.indptr.astype("int32")
    Path(model).write_bytes(
        pickle.dumps((vectorizer, LinearSVC(C=0.1).fit(matrix, labels).sparsify()))
    )


def features(data: str, out: str) -> None:
    sparse.save_npz(out, DictVectorizer().fit_transform(examples(data)[0]), compressed=False)


def predict(model: str, data: str, out: str) -> None:
    vectorizer, svm = pickle.loads(Path(model).read_bytes())
    spans = not data.endswith("conllu")
    parsed = [(rows, list(frames(rows, spans))) for rows in sentences(data)]
    matrix = vectorizer.transform(one[1] for _, found in parsed for frame in found for one in frame)
    scores = svm.decision_function(matrix)
    guesses = zip(
        scores.max(axis=1).tolist(), svm.classes_[scores.argmax(axis=1)].tolist(), strict=True
    )
    with open(out, "w", encoding="utf-8") as file:
        for rows, found in parsed:
            columns = [
                _column([(*next(guesses), one[0]) for one in f], len(rows), spans) for f in found
            ]
            for word, row in enumerate(rows):
                print(*row[: 8 if spans else 11], *(c[word] for c in columns), sep="\t", file=file)
            print(file=file)


def _column(guesses: list[tuple[float, str, Node]], size: int, spans: bool) -> list[str]:
    """The surest first, with none overlapping."""
    cells, taken = ["*" if spans else "_"] * size, set[int]()
    for _, role, node in sorted(guesses, key=lambda guess: -guess[0]):
        if role != "_" and taken.isdisjoint(range(node.start, node.end)):
            taken.update(range(node.start, node.end))
            cells[node.start] = f"({role}*" if spans else role
            cells[node.end - 1] += ")" * spans
    return cells


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
