"""Turns Python's values into the words that the command would get."""

import os
from collections.abc import Iterable, Mapping
from typing import Literal, TypeAlias

from iosage._errors import UsageError

Path: TypeAlias = str | bytes | os.PathLike[str] | os.PathLike[bytes]
Paths: TypeAlias = Path | Iterable[Path]
Names: TypeAlias = str | Iterable[str]
Detector: TypeAlias = Literal["model", "rules"]


def paths(given: Paths | None) -> list[bytes] | None:
    if given is None:
        return None
    names = [os.fsencode(path) for path in ([given] if isinstance(given, str | bytes | os.PathLike) else given)]
    # Standard input is the command's affair: a kernel would wait for it forever.
    return [b"./-" if name == b"-" else name for name in names]


def inputs(given: Paths) -> list[bytes]:
    names = paths(given)
    if not names:
        raise UsageError("", "no input was named", "give a path, or several; did a pattern match nothing?")
    return names


def pairs(given: Mapping[str, object] | None) -> list[str] | None:
    return None if given is None else [f"{name}={value}" for name, value in given.items()]


def _word(value: object) -> bytes:
    word = os.fsencode(value if isinstance(value, str | bytes | os.PathLike) else str(value))
    if b"\0" in word:
        raise UsageError("", f"{value!r} holds a null character", "remove it")
    return word


def words(**options: object) -> dict[str, list[bytes]]:
    """None leaves an option out."""
    found: dict[str, list[bytes]] = {}
    for name, value in options.items():
        if isinstance(value, Iterable) and not isinstance(value, str | bytes | os.PathLike):
            found[name] = [_word(item) for item in value]
        elif value is not None:
            found[name] = [_word(value)]
    return found


def flags(**options: object) -> dict[str, list[bytes]]:
    return {name: [] for name, is_set in options.items() if is_set}
