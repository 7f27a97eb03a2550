"""What all results share."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar, overload

from iosage import _display, _native
from iosage._errors import Error
from iosage._frames import JsonTable

if TYPE_CHECKING:
    import pandas as pd


def left_out(errors: Sequence[Error]) -> str:
    """Whoever looks at a result must see that it lacks an input."""
    most = 5
    lines = [f"Left out: {error}\n" for error in errors[:most]]
    return "".join(lines) + (f"and {len(errors) - most:,} more; see .errors\n" if len(errors) > most else "")


class Report:
    """The result of a command. `str()` gives the command's text, and a notebook displays it."""

    def __init__(self, result: _native.Result) -> None:
        self._result = result

    def to_dict(self) -> dict[str, Any]:
        """What the command prints with `--format json`."""
        document: dict[str, Any] = json.loads(self._result.json())
        return document

    @property
    def warnings(self) -> list[str]:
        """What limits the result."""
        return list(self._outline["warnings"])

    @property
    def errors(self) -> list[Error]:
        """The inputs that could not be read, and were left out."""
        return self._result.errors()

    @cached_property
    def _outline(self) -> Any:
        return json.loads(self._result.outline())

    def __str__(self) -> str:
        return self._result.text()

    def __repr__(self) -> str:
        first_line = str(self).partition("\n")[0]
        return f"<{type(self).__name__}: {first_line}>"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(left_out(self.errors) + str(self).rstrip())

    def _repr_html_(self) -> str:
        return _display.preformatted(left_out(self.errors) + str(self))


class PageReport(Report):
    """A report that also has an HTML page."""

    def to_html(self) -> str:
        """What the command prints with `--format html`: one page that needs no other file."""
        return self._result.html()

    def _repr_html_(self) -> str:
        return _display.preformatted(left_out(self.errors)) + _display.framed(self.to_html(), height=640)


Item = TypeVar("Item", bound=Report)


class Batch(Sequence[Item]):
    """The reports on many jobs or runs, in the command's order. `str()` gives the command's text."""

    def __init__(self, result: _native.Result, items: list[Item], summary: JsonTable, findings: JsonTable) -> None:
        self._result = result
        self._items = items
        self._summary = summary
        self._findings = findings

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each report, at the same position."""
        return self._summary.of(*self._result.items())

    @cached_property
    def findings(self) -> pd.DataFrame:
        """The findings of all reports, each with its `source`."""
        return self._findings.of(*self._result.items())

    @property
    def errors(self) -> list[Error]:
        """The inputs that could not be read, and were left out."""
        return self._result.errors()

    @overload
    def __getitem__(self, index: int) -> Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[Item]: ...
    def __getitem__(self, index: int | slice) -> Item | list[Item]:
        return self._items[index]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._items)

    def __len__(self) -> int:
        return len(self._items)

    def __str__(self) -> str:
        return self._result.text()

    def __repr__(self) -> str:
        return f"<Batch: {len(self):,} read, {len(self.errors):,} left out>"

    def _repr_html_(self) -> str:
        table = self.summary.to_html(max_rows=20, show_dimensions=True, classes=["tex2jax_ignore", "mathjax_ignore"])
        return _display.preformatted(left_out(self.errors)) + table
