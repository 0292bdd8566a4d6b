"""Fitted values in a file: arrays as data sets, and how they nest as JSON. Nothing is pickled."""

import json
from dataclasses import dataclass, fields
from typing import Any, ClassVar, TypeVar

import h5py
import mmh3
import numpy as np

from embedkit.arrays import Array
from embedkit.errors import UsageError
from embedkit.store.hdf5 import DamageError, Reader, write_strings


@dataclass(frozen=True, eq=False)
class Record:
    """A dataclass whose fields are arrays, lists of strings, plain values and other records.

    A stranger may have written the file, so `__post_init__` checks that the arrays fit together.
    """

    known: ClassVar[dict[str, type[Any]]] = {}

    def __init_subclass__(cls) -> None:
        cls.admit(cls)

    @classmethod
    def admit(cls, *kinds: type[Any]) -> None:
        """Let files hold these dataclasses or named tuples too. They can hold no others."""
        cls.known.update({kind.__name__: kind for kind in kinds})


Kind = TypeVar("Kind", bound=Record)


def _checksum(value: Array | list[str]) -> str:
    data = "\0".join(value).encode() if isinstance(value, list) else value.ravel().view("u1").data
    return mmh3.mmh3_x64_128_digest(data).hex()


def _write(file: h5py.File, key: str, value: Any) -> Any:
    if Record.known.get(type(value).__name__) is type(value):
        names = getattr(value, "_fields", None) or [field.name for field in fields(value)]
        parts = {name: _write(file, f"{key}/{name}", getattr(value, name)) for name in names}
        return {"record": type(value).__name__, "fields": parts}
    if isinstance(value, np.ndarray):
        file[key] = value
        return {"array": value.dtype.str, "shape": value.shape, "checksum": _checksum(value)}
    if isinstance(value, list):
        # HDF5 strings end at a NUL, and a user's word may hold one.
        strings = [text.replace("\0", "\ufffd") for text in value]
        write_strings(file, key, strings)
        return {"strings": len(strings), "checksum": _checksum(strings)}
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    raise UsageError(f"A {type(value).__name__} cannot be saved, since our files hold no pickle.")


def _data(file: Reader, key: str, entry: dict[str, Any]) -> Array | list[str]:
    value: Array | list[str]
    if "strings" in entry:
        value = file.strings(key, entry["strings"])
    else:
        value = file.array(key, entry["array"], *entry["shape"])
        if value.dtype.kind == "f" and np.isnan(value).any():
            raise DamageError(f"/{key} holds NaN")
    if entry["checksum"] != _checksum(value):
        raise DamageError(f"/{key} does not match its checksum")
    return value


def _read(file: Reader, key: str, entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    if "record" not in entry:
        return _data(file, key, entry)
    parts = {name: _read(file, f"{key}/{name}", part) for name, part in entry["fields"].items()}
    try:
        return Record.known[entry["record"]](**parts)
    except ValueError as error:
        raise DamageError(f"in /{key}, {str(error).rstrip('.')}") from error


def write_record(file: h5py.File, name: str, record: Record) -> None:
    write_strings(file, f"{name}/contents", [json.dumps(_write(file, name, record))])


def read_record(file: Reader, name: str, kind: type[Kind]) -> Kind:
    record = _read(file, name, json.loads(file.strings(f"{name}/contents", 1)[0]))
    if not isinstance(record, kind):
        raise DamageError(f"/{name} is not a {kind.__name__}")
    return record
