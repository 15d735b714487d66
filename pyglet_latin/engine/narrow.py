"""Kernels of the operators that look at one row at a time."""

from collections.abc import Sequence

import polars as pl

from pyglet_latin.engine.collecting import Batches, collect, collect_in_pieces
from pyglet_latin.engine.expressions import with_values
from pyglet_latin.engine.partitions import Partition
from pyglet_latin.errors import PigError, shorten
from pyglet_latin.plan.operators import Attach, Check, Columns, Explode, Filter, Output, Project, Through, Tokens
from pyglet_latin.plan.types import OpenTuple, TupleType
from pyglet_latin.values.block_tokens import TIMES, TOKEN, block_tokens
from pyglet_latin.values.dtypes import empty_frame
from pyglet_latin.values.printing import to_text
from pyglet_latin.values.tokens import pieces

_CONDITION = "#condition"


def project(operator: Project, frame: pl.LazyFrame) -> pl.LazyFrame:
    return with_values(frame, operator.values, ())


def output(operator: Output, frame: pl.LazyFrame) -> pl.LazyFrame:
    return with_values(frame, {str(position): value for position, value in enumerate(operator.values)}, ())


def keep(names: Sequence[str], frame: pl.LazyFrame) -> pl.LazyFrame:
    return frame.select(*names)


def filter_rows(operator: Filter, frame: pl.LazyFrame) -> pl.LazyFrame:
    return with_values(frame, {_CONDITION: operator.condition}).filter(_CONDITION).drop(_CONDITION)


def explode(operator: Explode, frame: pl.LazyFrame) -> pl.LazyFrame:
    return with_values(frame, {operator.element.name: operator.bag}).explode(operator.element.name)


def tokens(operator: Tokens, frame: pl.LazyFrame) -> pl.LazyFrame:
    name, text, times = operator.token.name, pl.col(operator.text.name), operator.times
    if operator.of_blocks:
        found = block_tokens(text, operator.delimiters, distinct=operator.distinct, counted=times is not None)
    else:
        found = pieces(text, operator.delimiters)
    frame = frame.with_columns(found.alias(name)).drop(operator.text.name).explode(name)
    if times:
        pair = pl.col(name).struct
        frame = frame.with_columns(pair.field(TOKEN).alias(name), pair.field(TIMES).fill_null(1).alias(times.name))
    return frame.filter(pl.col(name).ne_missing(""))


def check(operator: Check, frame: pl.LazyFrame) -> pl.LazyFrame:
    rows = collect(with_values(frame, {_CONDITION: operator.condition}))
    broken = rows.filter(pl.col(_CONDITION).ne_missing(True)).head(1)
    if broken.height:
        shown = collect(
            with_values(broken.lazy(), {"#row": operator.row}).select(to_text(pl.col("#row"), operator.row.type))
        )
        message = f": {operator.message}" if operator.message else ""
        raise PigError(f"the assertion is not true for the row {shorten(shown.item(), 300)}{message}")
    return rows.drop(_CONDITION).lazy()


def attach(operator: Attach, columns: Columns, frame: pl.LazyFrame, scalar: Partition) -> pl.LazyFrame:
    found = scalar.joined()
    if found.height > 1:
        # As in Pig, a scalar is wrong only when a row asks for it.
        rows = collect(frame)
        if rows.height:
            name, of = next(iter(columns.items()))
            texts = found.select(to_text(pl.col(name), of)).to_series()
            first, second = (shorten(str(text or "null")) for text in texts[:2])
            reason = f"{operator.alias} is used as a scalar, but has more than one row: {first} and {second}"
            raise PigError(reason, hint=operator.hint)
        frame = rows.lazy()
    return frame.with_columns(pl.lit(found[name]).first().alias(name) for name in columns)


def through(operator: Through, batches: Batches) -> Batches:
    row_type = operator.row.type
    assert isinstance(row_type, TupleType | OpenTuple)
    rows = collect_in_pieces(with_values(batch, {"#row": operator.row}, ()) for batch in batches)
    yield empty_frame(operator.columns()).lazy()
    for result in operator.pipe.run((frame.to_series() for frame in rows), row_type):
        yield result.to_frame(operator.result.name).lazy()
