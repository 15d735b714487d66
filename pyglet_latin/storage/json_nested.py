"""Clean JSON Lines with tuples or bags, which pyarrow reads five times as fast as Polars."""

from typing import Any

import polars as pl

_WORTH_THE_IMPORT = _SEARCHED_AT_ONCE = 2**20


def read_nested(data: bytes, lines: int, row: Any) -> pl.DataFrame | None:
    """None unless each line is one object whose values have just the types in `row`, a struct."""
    is_nested = any(each.dtype.is_nested() for each in row.fields)
    if len(data) < _WORTH_THE_IMPORT or not is_nested or not _has_braces_at_line_ends(data):
        return None
    import pyarrow as pa
    from pyarrow.json import ParseOptions, ReadOptions, read_json

    members = ParseOptions(explicit_schema=pa.schema(_for_arrow(row)), unexpected_field_behavior="ignore")
    try:
        table = read_json(pa.BufferReader(data), ReadOptions(use_threads=False, block_size=len(data)), members)
    except pa.ArrowException:
        return None
    return pl.DataFrame(table) if table.num_rows == lines else None


def _has_braces_at_line_ends(data: bytes) -> bool:
    """No object can span such a line feed, so with as many rows as lines, each line holds one."""
    import numpy as np

    values = np.frombuffer(data, np.uint8)
    starts = range(0, len(values), _SEARCHED_AT_ONCE)
    ends = np.concat([np.flatnonzero(values[at : at + _SEARCHED_AT_ONCE] == ord("\n")) + at for at in starts])
    return bool((values[ends - 1] == ord("}")).all() and (values[ends[:-1] + 1] == ord("{")).all())


def _for_arrow(of: Any) -> Any:
    """The reader takes no large lists, which Polars would ask for, and refuses maps."""
    import pyarrow as pa

    match of:
        case pl.Struct():
            return pa.struct([(each.name, _for_arrow(each.dtype)) for each in of.fields])
        case pl.List():
            return pa.list_(_for_arrow(of.inner))
    return pa.string() if of == pl.String else pl.Series(dtype=of).to_arrow().type
