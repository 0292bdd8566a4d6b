"""Word vectors as the input of a PyTorch model. It needs the extra `torch`."""

from importlib.util import find_spec

from embedkit.errors import MissingExtraError

if not find_spec("torch"):
    raise MissingExtraError(
        "This needs PyTorch. In a clone of embedkit, run: pip install '.[torch]'", name="torch"
    )

from embedkit.torch.inputs import InputLayer, Widths, embedding

__all__ = ["InputLayer", "Widths", "embedding"]
