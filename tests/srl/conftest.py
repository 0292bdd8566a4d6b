import pytest

from embedkit import srl
from embedkit.datasets import bundled


@pytest.fixture(scope="session", params=["conllu", "conll"])
def sample(request):
    """The paths of the training and development parts, with heads and then with spans."""
    return bundled(f"srl-train.{request.param}"), bundled(f"srl-dev.{request.param}")


@pytest.fixture(scope="session")
def model_file(sample, tmp_path_factory):
    path = tmp_path_factory.mktemp("srl") / "model.h5"
    srl.train(sample[0], model="network:epochs=30", inference="rerank").save(path)
    return path


@pytest.fixture(scope="session")
def sample_vectors(tmp_path_factory):
    import embedkit

    path = tmp_path_factory.mktemp("srl") / "vectors.h5"
    words = [list(sentence.words) for sentence in srl.read(bundled("srl-train.conll"))]
    embedkit.build(words, dim=8, min_count=1, preset="classic").save(path)
    return path


@pytest.fixture
def written(tmp_path):
    """Write a file. In its text, " / " ends a line and other spaces are tabs."""

    def written(text, name="data"):
        (tmp_path / name).write_text(text.replace(" / ", "\n").replace(" ", "\t") + "\n", "utf-8")
        return tmp_path / name

    return written
