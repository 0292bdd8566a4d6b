"""Methods and their SPECs: `NAME` or `NAME:key=value,key=value`.

A method is one frozen dataclass. Parsing, checking, the help and the stored recipe derive from it.
"""

import inspect
from dataclasses import Field, dataclass, field, fields
from numbers import Integral, Real
from typing import Any, ClassVar, Self, TypeVar

from embedkit.errors import UsageError, check_choice

Value = TypeVar("Value", bool, int, float, str)


def key(default: Value, help: str, *allowed: Value) -> Value:
    """Declare a key. `allowed` is a number's lowest and highest value, or a string's choices."""
    return field(default=default, metadata={"help": help, "allowed": allowed})


def spell(value: object) -> str:
    """A value as it is typed in a SPEC."""
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


def limits(declared: Field[Any]) -> str:
    """The values that a key may take, in words."""
    allowed = declared.metadata["allowed"]
    if declared.type is bool:
        return "true or false"
    if declared.type is str:
        return f"{', '.join(allowed[:-1])} or {allowed[-1]}"
    kind = "a whole number" if declared.type is int else "a number"
    return f"{kind} from {spell(allowed[0])} to {spell(allowed[1])}"


def _fits(declared: Field[Any], value: Any) -> bool:
    allowed = declared.metadata["allowed"]
    if declared.type is bool or isinstance(value, bool):
        return declared.type is type(value)
    if declared.type is str:
        return value in allowed
    kind = Integral if declared.type is int else Real
    return isinstance(value, kind) and bool(allowed[0] <= value <= allowed[1])


def _read(declared: Field[Any], text: str) -> object:
    """The typed value, or the text itself for the check to refuse."""
    if declared.type is bool:
        return {"true": True, "false": False}.get(text.lower(), text)
    kind: Any = declared.type
    try:
        return kind(text)
    except ValueError:
        return text


@dataclass(frozen=True, kw_only=True)
class Method:
    """Subclass with `family=` to start a kind of method, and that with `name=` to add one."""

    family: ClassVar[str]
    name: ClassVar[str]
    known: ClassVar[dict[str, type[Any]]]

    def __init_subclass__(cls, family: str = "", name: str = "") -> None:
        if family:
            cls.family, cls.known = family, {}
        if name:
            cls.name, cls.known[name] = name, cls

    def __post_init__(self) -> None:
        for declared in fields(self):
            if not _fits(declared, value := getattr(self, declared.name)):
                problem = f"{declared.name} must be {limits(declared)}, not {value!r}"
                raise UsageError(f"In the {self.family} {self.name}, {problem}.")

    def __str__(self) -> str:
        """The SPEC with every key, so that a stored recipe outlives a change of defaults."""
        return self._spec(fields(self))

    @property
    def short(self) -> str:
        """The SPEC without the keys that are at their defaults."""
        return self._spec(tuple(f for f in fields(self) if getattr(self, f.name) != f.default))

    def _spec(self, shown: tuple[Field[Any], ...]) -> str:
        keys = ",".join(f"{f.name}={spell(getattr(self, f.name))}" for f in shown)
        return f"{self.name}:{keys}" if keys else self.name

    @classmethod
    def summary(cls) -> str:
        """The first paragraph of the docstring, on one line."""
        return " ".join(inspect.cleandoc(cls.__doc__ or "").split("\n\n")[0].split())

    @classmethod
    def parse(cls, spec: str | Self) -> Self:
        if isinstance(spec, cls):
            return spec
        if not isinstance(spec, str):
            raise UsageError(f"A {cls.family} is given as a SPEC string, not as {spec!r}.")
        name, _, keys = (part.strip() for part in spec.partition(":"))
        check_choice(cls.family, name, cls.known)
        declared = {f.name: f for f in fields(cls.known[name])}
        values: dict[str, object] = {}
        for setting in filter(None, keys.split(",")):
            found, _, text = (part.strip() for part in setting.partition("="))
            if found not in declared:
                hint = f"Its keys are {', '.join(declared)}" if declared else "It takes no keys"
                raise UsageError(f"The {cls.family} {name} has no key {found!r}. {hint}.")
            if found in values:
                raise UsageError(f"{spec!r} sets {found} twice. Keep one.")
            values[found] = _read(declared[found], text)
        method: Self = cls.known[name](**values)
        return method
