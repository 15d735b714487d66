"""Evaluates plan expressions over a frame.

Each part of an expression becomes a column, so it is computed once however often a kernel refers to it. A part that
has effects and stands under a condition, and the body of an operation on a bag, get a frame of their own.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import batched

import polars as pl

from pyglet_latin.engine import bags
from pyglet_latin.engine.collecting import OPTIMIZATIONS
from pyglet_latin.engine.scalars import build, or_empty
from pyglet_latin.plan import expressions as ex
from pyglet_latin.plan.expressions import Expr
from pyglet_latin.plan.types import DATETIME, INTEGERS, TEXTS
from pyglet_latin.values.dtypes import dtype
from pyglet_latin.values.task import by_distinct_value, per_batch, scattered

_INLINE_DEPTH = 4


def with_values(
    frame: pl.LazyFrame, values: Mapping[str, Expr], keep: Iterable[str] | None = None, *, by_value: bool = True
) -> pl.LazyFrame:
    """The frame with these columns added or, given `keep`, with those columns and these alone."""
    compiler = _Compiler()
    if by_value:
        compiler.share_by_value(values.values())
    results = {name: compiler.compile(value) for name, value in values.items() if value != ex.column(name, value.type)}
    for _, columns in sorted(compiler.levels.items()):
        frame = frame.with_columns(**columns)
    frame = frame.with_columns(**results) if results else frame
    if keep is not None:
        return frame.select(*dict.fromkeys([*keep, *values]))
    return frame.drop(name for columns in compiler.levels.values() for name in columns) if compiler.levels else frame


def evaluate(frame: pl.DataFrame, values: Mapping[str, Expr]) -> pl.DataFrame:
    return with_values(frame.lazy(), values, (), by_value=False).collect(
        engine="in-memory", optimizations=OPTIMIZATIONS
    )


class _Compiler:
    def __init__(self) -> None:
        self.levels: dict[int, dict[str, pl.Expr]] = defaultdict(dict)
        self._names: dict[Expr, str] = {}

    def share_by_value(self, values: Iterable[Expr]) -> None:
        """Costly values of one column are computed together, and once for each of its values if those repeat."""
        by_source = defaultdict[Expr, list[Expr]](list)
        for value in dict.fromkeys(part for each in values for part in _over_one_column(each)):
            if any(map(_is_costly, parts := list(value.walk()))) and value.is_repeatable:
                by_source[next(part for part in parts if isinstance(part, ex.Column))].append(value)
        for source, own in by_source.items():
            if source.type in (*TEXTS, *INTEGERS):
                row, [name] = ex.make_tuple(own), source.columns
                rows = partial(by_distinct_value, partial(_of_one_column, row, name))
                self.levels[0][shared := f"#shared{len(self._names)}"] = per_batch(
                    rows, [pl.col(name)], dtype(row.type)
                )
                for position, value in enumerate(own):
                    self._names[value] = f"#part{len(self._names)}"
                    self.levels[1][self._names[value]] = pl.col(shared).struct.field(str(position))

    def compile(self, value: Expr) -> pl.Expr:
        if value in self._names:
            return pl.col(self._names[value])
        if isinstance(value, ex.Column) or not (value.columns or value.has_effects):
            return self._build(value)
        return pl.col(self._column(value))

    def _column(self, value: Expr) -> str:
        if isinstance(value, ex.Column):
            return value.name
        if value not in self._names:
            built = self._build(value)
            name = self._names[value] = f"#part{len(self._names)}"
            self.levels[value.depth][name] = built
        return self._names[value]

    def _build(self, value: Expr) -> pl.Expr:
        if isinstance(value, ex.Case | ex.And | ex.Or) and any(arg.has_effects for arg in value.args[1:]):
            return self._in_own_frame(partial(_guarded, value), value, sorted(value.columns))
        if isinstance(value, ex.BagFilter) and value.args[1] == ex.TRUE:
            return or_empty(self.compile(value.args[0]), value.type)
        if isinstance(value, ex.Fold):
            bag, body = value.args
            values = self._mapped(bag, body).list.agg(value.reducer.reduce(pl.element()))
            return value.reducer.settle(values, False) if value.reducer.settle else values
        if isinstance(value, ex.BagMap):
            return self._mapped(*value.args)
        if isinstance(value, ex.BagFilter | ex.BagSort | ex.BagDistinct | ex.BagExplode):
            return self._over_tuples(value, dtype(value.type))
        if isinstance(value, ex.BagLimit) and value.columns:
            return build(value, [pl.col(self._column(value.args[0])), self.compile(value.args[1])])
        if isinstance(value, ex.Call) and value.effects and not value.columns:
            # It runs once for each row, so its arguments must have rows, and there must be one.
            return build(value, [pl.col(self._column(arg)) for arg in value.args] or [pl.int_range(pl.len())])
        return build(value, [*map(self.compile, value.args)])

    def _mapped(self, bag: Expr, body: Expr) -> pl.Expr:
        """A list of the body's value for each tuple."""
        simple = body.depth <= _INLINE_DEPTH and all(isinstance(part, _INLINE) for part in body.walk())
        if simple and body.uses_element:
            return self.compile(bag).list.eval(_inline(body))
        return self._over_tuples(ex.BagMap(bag.type, (bag, body)), pl.List(dtype(body.type)))

    def _over_tuples(self, value: Expr, result: pl.DataType) -> pl.Expr:
        bag, *bodies = value.args
        element = ex.column(bags.ELEMENT, ex.row_of(bag))
        bodies = [self._hoisted(body).with_element(element) for body in bodies]
        outer = sorted({name for body in bodies for name in body.columns} - {bags.ELEMENT})

        def run(lists: pl.Series, *others: pl.Series) -> pl.Series:
            return bags.apply(value, lists, pl.DataFrame(dict(zip(outer, others, strict=True))), bodies, evaluate)

        return per_batch(run, [self.compile(bag), *map(pl.col, outer)], result, whole=_draws(value))

    def _hoisted(self, body: Expr) -> Expr:
        """What is the same for all tuples of a bag is computed once for the row."""
        if body.columns and not body.uses_element and not body.has_effects:
            return ex.column(self._column(body), body.type)
        free = 1 if body.binds_element else len(body.args)
        return body.with_args(*map(self._hoisted, body.args[:free]), *body.args[free:])

    def _in_own_frame(self, function: Callable[[pl.DataFrame], pl.Series], value: Expr, columns: list[str]) -> pl.Expr:
        def run(*series: pl.Series) -> pl.Series:
            return function(pl.DataFrame(dict(zip(columns or ["#row"], series, strict=True))))

        return per_batch(
            run, [*map(pl.col, columns)] or [pl.int_range(pl.len())], dtype(value.type), whole=_draws(value)
        )


def _over_one_column(value: Expr) -> list[Expr]:
    """Its largest parts that need just one column, and that every row reaches."""
    if len(value.columns) == 1:
        return [value]
    if not value.columns or value.binds_element or isinstance(value, ex.Case | ex.And | ex.Or):
        return []
    return [part for arg in value.args for part in _over_one_column(arg)]


def _is_costly(part: Expr) -> bool:
    return part.type is DATETIME or (isinstance(part, ex.Call) and part.python)


def _of_one_column(value: Expr, name: str, values: pl.Series) -> pl.Series:
    return evaluate(values.to_frame(name), {"#value": value}).to_series()


_INLINE = (ex.Element, ex.Item, ex.MakeTuple, ex.Constant, ex.IsNull, ex.Not, ex.Nth)


def _inline(body: Expr) -> pl.Expr:
    return pl.element() if isinstance(body, ex.Element) else build(body, [*map(_inline, body.args)])


def _draws(value: Expr) -> bool:
    return value.has_effects and any(isinstance(part, ex.Random) for part in value.walk())


def _guarded(value: Expr, frame: pl.DataFrame) -> pl.Series:
    """CASE, AND or OR, with each part evaluated for just the rows that reach it."""

    def where(mask: pl.Series, part: Expr) -> pl.Series:
        if not mask.any():
            return pl.Series(dtype=dtype(part.type)).clear(len(mask))
        return scattered(evaluate(frame.filter(mask), {"#value": part}).to_series(), mask)

    undecided = pl.repeat(True, frame.height, eager=True)
    if isinstance(value, ex.Case):
        result = where(~undecided, value)
        for test, chosen in batched(value.args[:-1], 2, strict=True):
            outcome = where(undecided, test)
            taken, undecided = outcome.fill_null(False), (~outcome).fill_null(False)
            result = where(taken, chosen).zip_with(taken, result)
        return where(undecided, value.args[-1]).zip_with(undecided, result)
    is_and = isinstance(value, ex.And)
    result = undecided if is_and else ~undecided
    for part in value.args:
        outcome = where(result.ne_missing(not is_and), part)
        result = result & outcome if is_and else result | outcome
    return result
