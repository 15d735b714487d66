"""Reading a Parquet file by row groups: pyarrow gives the footer, and Polars decodes the rows of a local file."""

import math
import os
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import accumulate
from typing import Any

import polars as pl

from pyglet_latin.plan.interfaces import InputFile, Split, Wanted
from pyglet_latin.plan.types import BOOLEAN, CHARARRAY, DOUBLE, FLOAT, FRACTIONS, INT, LONG, Type
from pyglet_latin.storage.paths import file_system, is_local, is_opaque, open_for_reading
from pyglet_latin.storage.pruning import Bounds, may_hold, widened, widens
from pyglet_latin.storage.tables import owns, stored_names

_HUGE_GROUP_BYTES = 2**28
"""Polars holds a whole row group at once, so pyarrow reads one this large, a little at a time."""
_BYTES_PER_VALUE = 8
"""A dictionary-encoded value takes almost no room in the file, but it does in memory."""
_SIGNS_OF_CHANGE = ("etag", "generation", "mtime", "modificationtime")
_ORDERED_AS: dict[object, Type] = {
    pl.Boolean: BOOLEAN,
    pl.Int8: INT,
    pl.Int16: INT,
    pl.Int32: INT,
    pl.Int64: LONG,
    pl.Float32: FLOAT,
    pl.Float64: DOUBLE,
    pl.String: CHARARRAY,
    pl.Categorical: CHARARRAY,
}


@contextmanager
def open_parquet(file: InputFile) -> Iterator[RowGroups]:
    from pyarrow.parquet import ParquetFile

    version = None if is_opaque(file.url) else _version(file.url)
    footer = _footer(file.url, version) if version else None
    with _open(file.url) as stream:
        yield RowGroups(file, ParquetFile(stream, metadata=footer, buffer_size=2**23, coerce_int96_timestamp_unit="ms"))


def _open(url: str) -> Any:
    if is_local(url) or is_opaque(url):
        return open_for_reading(url)
    system, path = file_system(url)
    # Reading ahead would fetch the row groups that a filter leaves out.
    return system.open(path, cache_type="none")


def _version(url: str) -> Hashable:
    """Changes when the file does. None if its file system gives no sign of that."""
    if is_local(url):
        status = os.stat(url)
        return status.st_ino, status.st_size, status.st_ctime_ns
    system, path = file_system(url)
    facts = system.info(path)
    return str(facts) if any(name.lower() in _SIGNS_OF_CHANGE for name in facts) else None


@lru_cache(maxsize=32)
def _footer(url: str, version: Hashable) -> Any:
    """The analyzer, the planner and each task need it, and it can be most of what a look-up reads."""
    from pyarrow.parquet import read_metadata

    with _open(url) as stream:
        return read_metadata(stream)


class RowGroups:
    def __init__(self, file: InputFile, reader: Any) -> None:
        self._file = file
        self._reader = reader
        self.footer = reader.metadata
        self.schema = pl.Schema(reader.schema_arrow)
        self._groups = [self.footer.row_group(index) for index in range(self.footer.num_row_groups)]

    def chosen(self, split: Split, wanted: Wanted, known: Mapping[str, Bounds]) -> tuple[list[int], int]:
        """The split's groups in which the condition may be true, and the bytes of its other groups."""
        leaves = {leaf.path: at for at, leaf in enumerate(self.footer.schema) if leaf.path == leaf.name}
        types, tested = wanted.columns(), wanted.condition.columns if wanted.condition else ()
        usable = {
            column: leaves[name]
            for column, name in stored_names(wanted).items()
            if column in tested and name in leaves and self._keeps_order(name, types[column])
        }
        chosen, unread = [], 0
        for index, group in enumerate(self._groups):
            if owns(split, index, len(self._groups)) and group.num_rows:
                found = {column: _bounds(group, leaf, types[column]) for column, leaf in usable.items()}
                if may_hold(wanted.condition, {**{name: each for name, each in found.items() if each}, **known}):
                    chosen.append(index)
                else:
                    chunks = map(group.column, range(group.num_columns))
                    unread += sum(chunk.total_compressed_size for chunk in chunks)
        return chosen, unread

    def _keeps_order(self, name: str, of: Type) -> bool:
        stored = _ORDERED_AS.get(self.schema[name].base_type())
        return stored is not None and widens(stored, of)

    def frames(self, indices: Sequence[int], names: Sequence[str], batch_bytes: int) -> Iterator[pl.DataFrame]:
        starts = list(accumulate((group.num_rows for group in self._groups), initial=0))
        for run, size in self._runs(indices, batch_bytes):
            start, rows = starts[run[0]], starts[run[-1] + 1] - starts[run[0]]
            if not names:
                yield pl.DataFrame(height=rows)
            elif is_local(self._file.url) and size < _HUGE_GROUP_BYTES:
                scan = pl.scan_parquet(self._file.url, glob=False, hive_partitioning=False)
                yield scan.select(pl.selectors.by_name(names)).slice(start, rows).collect()
            else:
                yield from map(pl.DataFrame, self._reader.iter_batches(rows * batch_bytes // size + 1, run, names))

    def _runs(self, indices: Sequence[int], enough: int) -> Iterator[tuple[list[int], int]]:
        """Neighbouring groups, with their size in memory."""
        run: list[int] = []
        size = 0
        for index in indices:
            if run and (size >= enough or index > run[-1] + 1):
                yield run, size
                run, size = [], 0
            group = self._groups[index]
            run.append(index)
            size += group.total_byte_size + _BYTES_PER_VALUE * group.num_rows * group.num_columns
        if run:
            yield run, size


def _bounds(group: Any, leaf: int, of: Type) -> Bounds | None:
    statistics = group.column(leaf).statistics
    if statistics is None:
        return None
    nulls = statistics.null_count if statistics.has_null_count else None
    if nulls == group.num_rows:
        return Bounds(None, None, True)
    if not statistics.has_min_max:
        return None
    low, high = statistics.min_raw, statistics.max_raw
    if of in FRACTIONS and (math.isnan(low) or math.isnan(high)):
        return None
    # Statistics leave NaN out.
    return widened(Bounds(low, high, nulls != 0, isinstance(low, float)), of)
