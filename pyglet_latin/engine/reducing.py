"""One input of a Group: its rows become states before the shuffle where that pays, and one state per key after it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, islice

import polars as pl

from pyglet_latin.engine.collecting import Batches, collect, collect_in_pieces
from pyglet_latin.engine.expressions import with_values
from pyglet_latin.engine.fingerprints import can_fingerprint, grouped, has_slow_keys
from pyglet_latin.engine.flow import Flow
from pyglet_latin.engine.job import Job
from pyglet_latin.engine.partitions import in_bundles
from pyglet_latin.plan.expressions import Column, Expr
from pyglet_latin.plan.operators import Measure, Origin
from pyglet_latin.values.keys import is_own_key, key

_SAMPLED_ROWS, _SAMPLED_BYTES = 50_000, 2**22
_FEW, _NEARLY_ALL = 0.4, 0.9
"""Shares of sampled rows that have a key of their own."""


@dataclass(frozen=True)
class Side:
    keys: tuple[Column, ...]
    key_values: tuple[Expr, ...]
    measures: Mapping[str, Measure]

    @cached_property
    def forms(self) -> tuple[str, ...]:
        """The columns to group by."""
        return tuple(each.name if is_own_key(each.type) else f"{each.name} key" for each in self.keys)

    @property
    def combines(self) -> bool:
        return all(each.reducer or each.shrink for each in self.measures.values())

    def sent(self, job: Job, flow: Flow, origin: Origin) -> Flow:
        """The rows to shuffle."""
        flow = flow.then(origin, self._prepared)
        return flow.wrapped(partial(self._combined, job.task_bytes // 2)) if self.combines else flow

    def after(self, frame: pl.LazyFrame) -> pl.LazyFrame:
        return self._merge(frame) if self.combines else self._reduce(frame)

    @cached_property
    def _key_columns(self) -> list[str]:
        return list(dict.fromkeys([*self.forms, *(each.name for each in self.keys)]))

    @cached_property
    def _is_plain(self) -> bool:
        return all(each.is_plain for each in self.measures.values())

    def _prepared(self, frame: pl.LazyFrame) -> pl.LazyFrame:
        values = {each.name: value for each, value in zip(self.keys, self.key_values, strict=True)}
        values |= {name: each.value for name, each in self.measures.items()}
        values |= {f"{name} where": each.where for name, each in self.measures.items() if each.where}
        forms = {form: key(pl.col(each.name), each.type) for form, each in zip(self.forms, self.keys, strict=True)}
        return with_values(frame, values, ()).with_columns(**forms)

    def _combined(self, bundle_bytes: int, batches: Batches) -> Batches:
        """Samples show what pays: few keys are reduced as they come, many in bundles, distinct ones not at all."""
        leading = collect_in_pieces(islice(batches, 1))
        first = next(in_bundles(leading, _SAMPLED_BYTES))
        columns = [*self._key_columns, *self.measures]
        if self._is_plain and self._variety(first) <= _FEW:
            bundles = map(pl.DataFrame.lazy, chain([first], in_bundles(leading, _SAMPLED_BYTES)))
            reduced = (collect(self._reduce(each, has_few=True)) for each in chain(bundles, batches))
            yield from (each.lazy().select(*columns) for each in in_bundles(reduced, bundle_bytes))
            return
        alone = {name: self._state_alone(name) for name in self.measures}
        states = {name: each for name, each in alone.items() if each is not None}
        for frame in in_bundles(chain([first], leading, collect_in_pieces(batches)), bundle_bytes):
            is_futile = (
                len(states) == len(alone) and frame.height > _SAMPLED_ROWS and self._variety(frame) > _NEARLY_ALL
            )
            yield (frame.lazy().with_columns(**states) if is_futile else self._reduce(frame.lazy())).select(*columns)

    def _variety(self, frame: pl.DataFrame) -> float:
        """From the start and from the end, since neighbouring rows tend to share keys."""
        keys = frame.select(*self.forms)
        sample = (
            keys
            if keys.height <= _SAMPLED_ROWS
            else keys.head(_SAMPLED_ROWS // 2).vstack(keys.tail(_SAMPLED_ROWS // 2))
        )
        return sample.n_unique() / sample.height if sample.height else 1

    def _state_alone(self, name: str) -> pl.Expr | None:
        """The state of each row by itself, if that is plain."""
        reducer, values = self.measures[name].reducer, self._values(name)
        if reducer is None:
            return None
        if reducer.counts:
            return values.is_not_null().cast(pl.Int64)
        return values if reducer.reduce is reducer.merge and not reducer.settle else None

    def _values(self, name: str) -> pl.Expr:
        """Null where the measure's condition is not met."""
        return pl.when(f"{name} where").then(name) if self.measures[name].where else pl.col(name)

    def _reduce(self, frame: pl.LazyFrame, *, has_few: bool = False) -> pl.LazyFrame:
        def state(name: str, measure: Measure) -> pl.Expr:
            if measure.reducer and measure.is_plain:
                return measure.reducer.reduce(self._values(name))
            values = pl.col(name).filter(f"{name} where") if measure.where else pl.col(name)
            return measure.reducer.reduce(values) if measure.reducer else values

        states = (state(*each).alias(each[0]) for each in self.measures.items())
        return self._aggregate(frame, states, has_few=has_few)

    def _merge(self, frame: pl.LazyFrame) -> pl.LazyFrame:
        def state(name: str, measure: Measure) -> pl.Expr:
            return (
                measure.reducer.merge(pl.col(name)) if measure.reducer else pl.col(name).list.explode(keep_nulls=False)
            )

        return self._aggregate(frame, (state(*each).alias(each[0]) for each in self.measures.items()), merging=True)

    def _aggregate(
        self, frame: pl.LazyFrame, states: Iterable[pl.Expr], *, merging: bool = False, has_few: bool = False
    ) -> pl.LazyFrame:
        states = [*(pl.col(name).first() for name in self._key_columns[len(self.forms) :]), *states]
        if self._is_plain and not any(each.columns or each.has_effects for each in self.key_values):
            keys = (pl.col(name).first() for name in self.forms)
            frame = frame.select(*keys, *states, pl.len().alias("#rows")).filter(pl.col("#rows") > 0).drop("#rows")
        elif has_few or not can_fingerprint(frame.collect_schema(), self.forms):
            frame = frame.group_by(*self.forms).agg(states)
        elif has_slow_keys(rows := collect(frame), self.forms) or not self._is_plain:
            frame = grouped(rows, self.forms, states, in_lists=not self._is_plain)
        else:
            frame = rows.lazy().group_by(*self.forms).agg(states)
        reducers = {name: each.reducer for name, each in self.measures.items() if each.reducer}
        settled = {name: each.settle(pl.col(name), merging) for name, each in reducers.items() if each.settle}
        shrunk = {name: each.shrink for name, each in self.measures.items() if each.shrink}
        return with_values(frame.with_columns(**settled), shrunk)
