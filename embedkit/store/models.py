"""What training leaves in a file: its settings as the recipe, and itself as a record."""

import json
import os
from dataclasses import dataclass
from typing import Any, ClassVar, TypeVar

import h5py

from embedkit.errors import InputError
from embedkit.store import hdf5
from embedkit.store.records import Record, read_record, write_record


@dataclass(frozen=True, eq=False, repr=False)
class Stored(Record):
    kind: ClassVar[str]
    group: ClassVar[str] = "model"

    settings: str
    """JSON: the options that it was trained with, and what training reported."""

    @property
    def facts(self) -> dict[str, Any]:
        return dict(json.loads(self.settings))

    def write(self, file: h5py.File) -> None:
        hdf5.write_strings(file, "recipe", [self.settings])
        write_record(file, self.group, self)

    def save(self, path: str | os.PathLike[str]) -> None:
        with hdf5.writing(path, self.kind) as file:
            self.write(file)


Model = TypeVar("Model", bound=Stored)


def load_model(path: str | os.PathLike[str], model: type[Model], command: str) -> Model:
    with hdf5.reading(path) as file:
        if (kind := file.attribute("kind")) != model.kind:
            raise InputError(
                f"{path} holds {kind}, not a model for this command. Make one with "
                f"`embedkit {command}`."
            )
        return read_record(file, model.group, model)
