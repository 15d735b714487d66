"""A stable sort with nulls smallest. Polars is twice as fast by one number as by texts or by several keys."""

from collections.abc import Sequence

import polars as pl

from pyglet_latin.engine.collecting import collect
from pyglet_latin.values.keys import ordered_bytes

_PREFIX_BYTES = 16
_FEWEST_ROWS = 20_000
_SAMPLED_ROWS = 4000
_ROW, _PREFIX, _IS_CUT = "#row", "#prefix", "#is cut"


def sorted_rows(rows: pl.DataFrame, keys: Sequence[str], descending: Sequence[bool] = ()) -> pl.LazyFrame:
    flags = list(descending or [False] * len(keys))
    is_one_number = len(keys) == 1 and rows.schema[keys[0]].is_integer()
    if rows.height < _FEWEST_ROWS or is_one_number or not _prefixes_differ(rows.select(*keys), flags):
        return sorted_plainly(rows.lazy(), keys, flags)
    return rows.lazy().gather(_order(rows.select(*keys), flags))


def sorted_plainly(rows: pl.LazyFrame, keys: Sequence[str], descending: Sequence[bool]) -> pl.LazyFrame:
    return rows.sort(*keys, descending=descending, nulls_last=descending, maintain_order=True)


def _prefixes(keys: pl.DataFrame, descending: Sequence[bool]) -> pl.LazyFrame:
    """The first bytes of each row's keys, as a number. No encoded key starts with another, so padding is harmless."""
    encoded = pl.first()
    leading = (encoded + bytes(_PREFIX_BYTES)).bin.head(_PREFIX_BYTES)
    return (
        keys.lazy()
        .select(ordered_bytes(keys.columns, descending))
        .select(
            leading.bin.reinterpret(dtype=pl.UInt128, endianness="big").alias(_PREFIX),
            (encoded.bin.size() > _PREFIX_BYTES).alias(_IS_CUT),
        )
    )


def _prefixes_differ(keys: pl.DataFrame, descending: Sequence[bool]) -> bool:
    sample = keys.gather_every(keys.height // _SAMPLED_ROWS)
    return collect(_prefixes(sample, descending))[_PREFIX].n_unique() > 0.9 * sample.n_unique()


def _order(keys: pl.DataFrame, descending: Sequence[bool]) -> pl.Series:
    """By the prefixes, and then by the whole keys where cut ones tie."""
    ranked = collect(_prefixes(keys, descending).with_row_index(_ROW).sort(_PREFIX, maintain_order=True)).rechunk()
    repeats = (ranked[_PREFIX] == ranked[_PREFIX].shift()).fill_null(False) & ranked[_IS_CUT]
    if not repeats.any():
        return ranked[_ROW]
    is_tied = repeats | repeats.shift(-1, fill_value=False)
    tied = keys.lazy().with_row_index(_ROW).gather(ranked[_ROW].filter(is_tied))
    return ranked[_ROW].scatter(is_tied.arg_true(), collect(sorted_plainly(tied, keys.columns, descending))[_ROW])
