"""Polars groups and joins much faster by one number than by long texts, so rows can stand in by 128 bits of hash.

The seeds are drawn anew for each use. Among the four billion rows that one frame can hold, two different keys get the
same 128 random bits with a chance below 1 in 10^19.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add
from random import SystemRandom

import polars as pl

_SAMPLED_ROWS = 1000
_FEWEST_ROWS = 20_000
_INLINE_BYTES = 12
"""A text up to this long lies in its column, and a longer one behind a pointer."""


def fingerprint(names: Sequence[str]) -> pl.Expr:
    """Equal for rows that are equal in these columns, nulls included, wherever this one expression is used."""
    seeds = SystemRandom()
    high, low = (
        reduce(add, (pl.col(name).hash(seeds.getrandbits(64)) for name in names)).cast(pl.UInt128) for _ in range(2)
    )
    return high * pl.lit(2**64, pl.UInt128) + low


def join_keys(schema: pl.Schema, names: Sequence[str], *, nulls_match: bool = False) -> list[pl.Expr]:
    """What to join on, on both sides."""
    if not can_fingerprint(schema, names):
        return [*map(pl.col, names)]
    is_whole = pl.all_horizontal(pl.col(name).is_not_null() for name in names)
    return [fingerprint(names) if nulls_match else pl.when(is_whole).then(fingerprint(names))]


def can_fingerprint(schema: pl.Schema, names: Sequence[str]) -> bool:
    types = [schema[name] for name in names]
    return pl.String in types and all(each == pl.String or each.is_integer() for each in types)


def has_slow_keys(frame: pl.DataFrame, names: Sequence[str]) -> bool:
    """For keys that can have a fingerprint: whether there are several, or texts that are mostly long."""
    if frame.height < _FEWEST_ROWS or len(names) > 1:
        return frame.height >= _FEWEST_ROWS
    return (frame[names[0]].head(_SAMPLED_ROWS).str.len_bytes() > _INLINE_BYTES).sum() * 2 > _SAMPLED_ROWS
