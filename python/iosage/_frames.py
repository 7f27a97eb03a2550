"""Wraps whole native columns in DataFrames. pandas is imported by the first table, as it takes long to load."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from iosage import _native

if TYPE_CHECKING:
    import pandas as pd

FLAG, INTEGER, REAL, TEXT, LIST = "b", "i", "r", "t", "l"


def _array(column: _native._Column, categorical: bool) -> Any:
    import numpy as np
    import pandas as pd

    _, kind, values, extra = column
    if kind == REAL:
        return values
    if kind == TEXT:
        names = pd.Categorical.from_codes(values, categories=pd.Index(extra, dtype=str))
        return names if categorical else names.astype("string")
    if kind == LIST:
        # The code for unknown is -1, and so picks the last.
        lists = json.loads(f"[{','.join([*extra, 'null'])}]")
        return np.fromiter(lists, dtype=object, count=len(lists))[values]
    if kind == FLAG:
        return pd.arrays.BooleanArray(values != 0, extra.view(bool))
    return pd.arrays.IntegerArray(values if kind == INTEGER else values.view(np.uint64), extra.view(bool))


def frame(columns: Sequence[_native._Column], *, categorical: bool) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame({column[0]: _array(column, categorical) for column in columns}, copy=False)


class JsonTable:
    """Where a table's rows lie in a report's JSON, and its columns, which it has even without rows.

    A column is a kind, or a kind and a path if that is not its name. json_table.h explains the paths.
    """

    def __init__(self, rows: str, /, **columns: str | tuple[str, str]) -> None:
        self.rows = rows
        self.columns = columns

    def of(self, *results: _native.Result) -> pd.DataFrame:
        sources = [(name, *((how, name) if isinstance(how, str) else how)) for name, how in self.columns.items()]
        return frame(_native.json_table(results, self.rows, sources), categorical=False)


class Tables(Mapping[str, "pd.DataFrame"]):
    """A result's long tables by name. Each is made when it is first asked for."""

    def __init__(self, result: _native.Result, *, categorical: bool, without: str | None = None) -> None:
        self._result = result
        self._categorical = categorical
        self._places = {name: place for place, name in enumerate(result.table_names()) if name != without}
        self._made: dict[str, pd.DataFrame] = {}

    def __getitem__(self, name: str) -> pd.DataFrame:
        if name not in self._places:
            raise KeyError(f"{name!r} is not among {list(self)}")
        if name not in self._made:
            self._made[name] = frame(self._result.table(self._places[name]), categorical=self._categorical)
        return self._made[name]

    def __contains__(self, name: object) -> bool:
        return name in self._places

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)

    def __repr__(self) -> str:
        return f"<tables: {', '.join(self)}>"
