"""Polars groups and joins much faster by one number than by long texts, so rows can stand in by 128 bits of hash.

The seeds are drawn anew for each use. Among the four billion rows that one frame can hold, two different keys get the
same 128 random bits with a chance below 1 in 10^19.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add
from random import SystemRandom

import polars as pl

from pyglet_latin.engine.collecting import collect

_HASH, _FIRST_ROW, _ROWS = "#hash", "#first row", "#rows"
_SAMPLED_ROWS = 1000
_FEWEST_ROWS = 20_000
_INLINE_BYTES = 12
"""A text up to this long lies in its column, and a longer one behind a pointer."""


def _hash(names: Sequence[str]) -> pl.Expr:
    """Equal for rows that are equal in these columns, nulls included, wherever this one expression is used."""
    return reduce(add, (pl.col(name).hash(SystemRandom().getrandbits(64)) for name in names))


def grouped(rows: pl.DataFrame, keys: Sequence[str], states: Sequence[pl.Expr], *, in_lists: bool) -> pl.LazyFrame:
    """By one hash. The total of a second shows whether every row has the keys of its group's first row."""
    numbered = rows.lazy().with_row_index(_FIRST_ROW).group_by(_hash(keys).alias(_HASH))
    # The same row either way. `first` is free where Polars lists each group's rows, and slow where it streams.
    first = pl.col(_FIRST_ROW).first() if in_lists else pl.col(_FIRST_ROW).min()
    groups = collect(numbered.agg(first, pl.len().alias(_ROWS), *states))
    # Until it is copied, a text keeps the whole buffer that it lies in alive.
    copied = [pl.col(pl.String) + ""] if 2 * groups.height < rows.height else []
    found = collect(rows.lazy().select(*keys).gather(groups[_FIRST_ROW]).with_columns(copied))
    second = _hash(keys)
    by_groups = (second * pl.col(_ROWS).cast(pl.UInt64)).sum()
    if found.with_columns(groups[_ROWS]).select(by_groups).item() != collect(rows.lazy().select(second.sum())).item():
        return rows.lazy().group_by(*keys).agg(states)
    return found.hstack(groups.drop(_HASH, _FIRST_ROW, _ROWS)).lazy()


def join_keys(schema: pl.Schema, names: Sequence[str], *, nulls_match: bool = False) -> list[pl.Expr]:
    """What to join on, on both sides."""
    if not can_fingerprint(schema, names):
        return [*map(pl.col, names)]
    fingerprint = _hash(names).cast(pl.UInt128) * pl.lit(2**64, pl.UInt128) + _hash(names).cast(pl.UInt128)
    is_whole = pl.all_horizontal(pl.col(name).is_not_null() for name in names)
    return [fingerprint if nulls_match else pl.when(is_whole).then(fingerprint)]


def can_fingerprint(schema: pl.Schema, names: Sequence[str]) -> bool:
    types = [schema[name] for name in names]
    return pl.String in types and all(each == pl.String or each.is_integer() for each in types)


def has_slow_keys(frame: pl.DataFrame, names: Sequence[str]) -> bool:
    """For keys that can have a fingerprint: whether there are several, or texts that are mostly long."""
    if frame.height < _FEWEST_ROWS or len(names) > 1:
        return frame.height >= _FEWEST_ROWS
    return (frame[names[0]].head(_SAMPLED_ROWS).str.len_bytes() > _INLINE_BYTES).sum() * 2 > _SAMPLED_ROWS
