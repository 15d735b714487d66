"""What a kernel knows of the task that runs it, and how it calls Python from a Polars query."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from threading import Lock
from typing import Any, NamedTuple

import polars as pl

from pyglet_latin.errors import PigError, located, shorten
from pyglet_latin.plan.interfaces import Batch
from pyglet_latin.source import Span

NANOSECONDS = "#nanoseconds"
_SAMPLED_VALUES, _FEWEST_VALUES = 20_000, 8000


class Loss(NamedTuple):
    """A kind of value that did not come through as it was written."""

    what: str
    """Completes "3 ...", as in "values of age are not an int"."""
    file: str | None = None


class Tally(NamedTuple):
    amount: int
    sample: str
    cause: str | None = None


@dataclass
class Counters:
    losses: dict[Loss, Tally] = field(default_factory=dict)
    totals: dict[tuple[str, str], int] = field(default_factory=dict)
    """By the label of a statement and a unit such as "rows read". Units that start with # are for the report alone."""

    def add_loss(self, loss: Loss, tally: Tally) -> None:
        earlier = self.losses.get(loss)
        self.losses[loss] = earlier._replace(amount=earlier.amount + tally.amount) if earlier else tally

    def add_total(self, label: str, unit: str, amount: int) -> None:
        self.totals[label, unit] = self.totals.get((label, unit), 0) + amount

    def absorb(self, others: Iterable[Counters]) -> None:
        for other in others:
            for loss, tally in other.losses.items():
                self.add_loss(loss, tally)
            for (label, unit), amount in other.totals.items():
                self.add_total(label, unit, amount)


@dataclass
class Task:
    settings: Mapping[str, str] = field(default_factory=dict)
    """The script's SET keys."""
    seed: int = 0
    """The same when the task is retried, and different for each partition."""
    counters: Counters = field(default_factory=Counters)
    batch: Batch | None = None
    """The input that is being worked on, if it comes straight from files."""
    batch_number: int = 0
    unread_bytes: int = 0
    """The bytes of its splits that a loader could skip."""
    place: Span | None = None
    """The part of the script whose Polars expression is being built."""
    failure: PigError | None = None
    """Polars rebuilds an exception from its message, so the original waits here."""
    _claimed_nanoseconds: int = 0
    _lock: Lock = field(default_factory=Lock)

    def lose(self, what: str, amount: int, sample: str, cause: str | None = None, file: str | None = None) -> None:
        """Count values that were lost or changed. The run reports them when it ends."""
        if file is None and self.batch:
            found = self.batch.file_with(sample) if self.batch.file_with else None
            file = (found or self.batch.runs[0][0]).url if found or len(dict(self.batch.runs)) == 1 else None
        with self._lock:
            self.counters.add_loss(Loss(what, file), Tally(amount, shorten(sample), cause))

    @contextmanager
    def at(self, place: Span | None) -> Iterator[None]:
        outer, self.place = self.place, place or self.place
        try:
            with located(self.place):
                yield
        finally:
            self.place = outer

    @contextmanager
    def timed(self, label: str) -> Iterator[None]:
        """Counts the time that no inner `timed` has counted."""
        started, claimed = time.perf_counter_ns(), self._claimed_nanoseconds
        yield
        own = time.perf_counter_ns() - started - (self._claimed_nanoseconds - claimed)
        self._claimed_nanoseconds += own
        self.counters.add_total(label, NANOSECONDS, own)

    @contextmanager
    def active(self) -> Iterator[None]:
        token = _current.set(self)
        try:
            yield
        except PigError as error:
            self.failure = self.failure or error
            raise self.failure from error.__cause__
        except Exception:
            if self.failure:
                raise self.failure from None
            raise
        finally:
            _current.reset(token)


_current: ContextVar[Task | None] = ContextVar("task", default=None)


def current_task() -> Task:
    return _current.get() or Task()


def per_batch(
    function: Callable[..., pl.Series], arguments: Sequence[pl.Expr], result: pl.DataType, *, whole: bool = False
) -> pl.Expr:
    """Call `function` with a series for each argument, all of one length.

    Polars may cut the rows into pieces and work on those in any order, unless `whole` is set.
    """
    task = current_task()
    place = task.place

    def call(packed: pl.Series) -> pl.Series:
        with task.active(), located(place):
            return function(packed) if len(arguments) == 1 else function(*packed.struct.unnest())

    numbered = (each.alias(str(position)) for position, each in enumerate(arguments))
    packed = arguments[0] if len(arguments) == 1 else pl.struct(numbered)
    return packed.map_batches(call, result, is_elementwise=not whole)


def per_value(function: Callable[..., Any], arguments: Sequence[pl.Expr], result: pl.DataType) -> pl.Expr:
    """Call `function` for each row, with Polars' own Python values. A null argument gives null."""

    def call(*columns: pl.Series) -> pl.Series:
        rows = zip(*(column.to_list() for column in columns), strict=True)
        return pl.Series([None if None in row else function(*row) for row in rows], dtype=result)

    return per_batch(call, arguments, result)


def patched(fast: pl.Series, unusual: pl.Series, slow: Callable[..., pl.Series], *inputs: pl.Series) -> pl.Series:
    """`fast`, but with the result of `slow` over `inputs` in the rows that are `unusual`."""
    if not unusual.any():
        return fast
    unusual = unusual.fill_null(False)
    repaired = slow(*(each.filter(unusual) for each in inputs))
    return scattered(repaired, unusual).zip_with(unusual, fast)


def scattered(values: pl.Series, mask: pl.Series) -> pl.Series:
    """The values in the places where `mask` is true, and null elsewhere."""
    return values.gather(mask.to_frame().select(pl.when(pl.first()).then(pl.first().cum_sum() - 1)).to_series())


def by_distinct_value(function: Callable[[pl.Series], pl.Series], values: pl.Series) -> pl.Series:
    """`function(values)`, computed once for each value where a sample shows that they repeat much."""
    sample = values.head(_SAMPLED_VALUES)
    if len(values) < _FEWEST_VALUES or sample.n_unique() > len(sample) // 2:
        return function(values)
    known = values.unique().to_frame("value")
    with (trial := Task(current_task().settings, place=current_task().place)).active():
        results = function(known["value"])
    if trial.counters.losses:
        # Each row that lost something must be counted.
        return function(values)
    rows = values.to_frame("value").join(
        known.with_row_index(), "value", "left", nulls_equal=True, maintain_order="left"
    )
    return results.gather(rows["index"])


def evaluate(function: Callable[..., pl.Expr], *inputs: pl.Series) -> pl.Series:
    """Apply a function of expressions to series."""
    frame = pl.DataFrame({str(position): each for position, each in enumerate(inputs)})
    return frame.with_columns(result=function(*map(pl.col, frame.columns))).get_column("result")
