"""GROUP, COGROUP and DISTINCT: each input is reduced before the shuffle where it can be, and again after it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl
from dask.utils import format_bytes
from polars._typing import MaintainOrderJoin

from pyglet_latin.engine.collecting import Batches, collect
from pyglet_latin.engine.fingerprints import join_keys
from pyglet_latin.engine.flow import Flow, Part, call
from pyglet_latin.engine.job import Job, Stage
from pyglet_latin.engine.narrow import filter_rows
from pyglet_latin.engine.ranges import WEIGHT, Ranges
from pyglet_latin.engine.reducing import Side
from pyglet_latin.engine.scalars import or_empty
from pyglet_latin.engine.shuffle import shuffle
from pyglet_latin.engine.sorting import sorted_rows
from pyglet_latin.errors import PigError, shorten
from pyglet_latin.plan.operators import Filter, Group, Measure, Origin
from pyglet_latin.values.printing import to_text

_COPIES_OF_A_BAG = 4
"""Its rows, the bag, and what is made of the bag are in memory together."""


def group(job: Job, operator: Group, inputs: Sequence[Flow], origin: Origin) -> Flow:
    sides = [
        Side(operator.keys, values, {name: each for name, each in operator.measures.items() if each.side == side})
        for side, values in enumerate(operator.keys_by_input)
    ]
    stages = [job.stage(side.sent(job, flow, origin), origin) for side, flow in zip(sides, inputs, strict=True)]
    ranges = Ranges(sides[0].forms, shown=tuple(each.name for each in operator.keys))
    check = None if all(side.combines for side in sides) else partial(_check_bags_fit, job, operator, stages, origin)
    shuffled = shuffle(job, stages, ranges, origin, check)
    reduced = [flow.then(origin, side.after) for side, flow in zip(sides, shuffled, strict=True)]
    return zipped(reduced, partial(_finish, operator, sides[0].forms))


def _check_bags_fit(job: Job, operator: Group, stages: Sequence[Stage], origin: Origin, bounds: pl.DataFrame) -> None:
    assert job.runner
    heaviest = bounds.top_k(1, by=WEIGHT)
    size = heaviest[WEIGHT].sum() * sum(each.size for each in stages) / max(sum(each.rows for each in stages), 1)
    if size * _COPIES_OF_A_BAG > job.runner.memory:
        texts = heaviest.select(to_text(pl.col(each.name), each.type) for each in operator.keys).row(0)
        shown = shorten(", ".join("null" if text is None else repr(text) for text in texts), 200)
        reason = f"{origin.label} needs one bag of about {format_bytes(int(size))} for the key {shown}"
        hint = "aggregate the bag, LIMIT it or FILTER that key out, or raise --memory-limit"
        raise PigError(f"{reason}, which does not fit in a worker of {format_bytes(job.runner.memory)}", hint=hint)


def zipped(flows: Sequence[Flow], function: partial[pl.LazyFrame]) -> Flow:
    """Applies the function to the one batch that each flow has in a partition."""
    whole = Flow.union(flows)
    together = zip(*(flow.parts for flow in flows), strict=True)
    sources = (call(_apply, function, *(part.batches() for part in parts)) for parts in together)
    return replace(whole, parts=tuple(map(Part, sources)))


def _apply(function: partial[pl.LazyFrame], *inputs: Batches) -> Batches:
    yield function(*map(next, inputs))


def _finish(operator: Group, forms: tuple[str, ...], frame: pl.LazyFrame, *others: pl.LazyFrame) -> pl.LazyFrame:
    keys = dict.fromkeys([*forms, *(each.name for each in operator.keys)])
    for other in others:
        order: MaintainOrderJoin = "left_right" if operator.ordered else "none"
        on = join_keys(frame.collect_schema(), forms, nulls_match=operator.nulls_match)
        frame = frame.join(other, on, "full", coalesce=False, nulls_equal=operator.nulls_match, maintain_order=order)
        frame = frame.with_columns(pl.coalesce(name, f"{name}_right") for name in keys)
        frame = frame.drop(f"{name}_right" for name in keys)
    if others:
        frame = frame.with_columns(_or_nothing(name, measure) for name, measure in operator.measures.items())
    if operator.having:
        frame = filter_rows(Filter(operator.having), frame)
    if operator.ordered:
        frame = sorted_rows(collect(frame), forms)
    return frame.select(*operator.columns())


def _or_nothing(name: str, measure: Measure) -> pl.Expr:
    """The state for a key that the measure's input lacks."""
    if measure.reducer is None:
        return or_empty(pl.col(name), measure.type)
    return pl.col(name).fill_null(0) if measure.reducer.counts else pl.col(name)
