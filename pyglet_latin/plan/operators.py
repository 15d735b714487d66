"""Relational operators. A plan is a graph of nodes, each an operator with its inputs."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from typing import TYPE_CHECKING, Literal, Self, dataclass_transform

from pyglet_latin.plan.expressions import Case, Column, Expr, Reducer, column, constant, is_null
from pyglet_latin.plan.interfaces import Input, InputFile, Loader, Pipe, Wanted
from pyglet_latin.plan.types import LONG, Type
from pyglet_latin.source import Span

if TYPE_CHECKING:
    import polars as pl
    from dask.bag import Bag

type Columns = Mapping[str, Type]
type Change = Callable[[Expr], Expr]

_column_numbers = count(1)


def new_column(of: Type, name: str | None = None) -> Column:
    return column(f"{(name or '').rpartition('::')[2].partition('#')[0]}#{next(_column_numbers)}", of)


@dataclass(frozen=True, slots=True)
class Origin:
    """The statement that a node came from."""

    label: str
    span: Span | None = None


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True, eq=False)
class Operator:
    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, eq=False)(cls)

    def columns(self, *inputs: Columns) -> Columns:
        return inputs[0]

    def rewritten(self, change: Change) -> Self:
        """With `change` applied to each of its expressions."""
        return self

    def expressions(self) -> list[Expr]:
        found: list[Expr] = []

        def note(value: Expr) -> Expr:
            found.append(value)
            return value

        self.rewritten(note)
        return found

    def reads(self) -> set[str]:
        return {name for value in self.expressions() for name in value.columns}


@dataclass(frozen=True, eq=False, slots=True)
class Node:
    operator: Operator
    inputs: tuple[Node, ...] = field(repr=False)
    origin: Origin
    columns: Columns = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", self.operator.columns(*(each.columns for each in self.inputs)))

    def then(self, operator: Operator, origin: Origin | None = None) -> Node:
        return Node(operator, (self,), origin or self.origin)

    def with_operator(self, operator: Operator) -> Node:
        return Node(operator, self.inputs, self.origin)

    def with_inputs(self, *inputs: Node) -> Node:
        return self if inputs == self.inputs else Node(self.operator, inputs, self.origin)

    def extended(self, values: Mapping[str, Expr], origin: Origin | None = None) -> Node:
        return self.then(Project({name: column(name, of) for name, of in self.columns.items()} | {**values}), origin)


def _types(values: Iterable[Column]) -> dict[str, Type]:
    return {value.name: value.type for value in values}


def _changed(values: Iterable[Expr], change: Change) -> tuple[Expr, ...]:
    return tuple(map(change, values))


# Sources


class Scan(Operator):
    loader: Loader
    source: Input
    wanted: Wanted
    tag: Column | None
    files: tuple[InputFile, ...] = ()
    """Filled in just before a batch runs."""
    size: int = 0
    """The bytes of those files that the loader will read."""
    tags: tuple[str, ...] = ()
    """If given, the tag column holds each tag's place among these."""

    def columns(self, *inputs: Columns) -> Columns:
        return self.wanted.columns() | _types([self.tag] if self.tag else [])


class Given(Operator):
    """Rows from Python, as one column of tuples: a series in our form, or a Dask bag of Python tuples."""

    rows: pl.Series | Bag
    row: Column

    def columns(self, *inputs: Columns) -> Columns:
        return _types([self.row])


# Row by row


class Project(Operator):
    values: Mapping[str, Expr]

    def columns(self, *inputs: Columns) -> Columns:
        return {name: value.type for name, value in self.values.items()}

    def rewritten(self, change: Change) -> Self:
        return replace(self, values={name: change(value) for name, value in self.values.items()})


class Filter(Operator):
    condition: Expr

    def rewritten(self, change: Change) -> Self:
        return replace(self, condition=change(self.condition))


class Check(Operator):
    """ASSERT. `row` is shown when the condition is not true."""

    condition: Expr
    row: Expr
    message: str

    def rewritten(self, change: Change) -> Self:
        return replace(self, condition=change(self.condition), row=change(self.row))


class Explode(Operator):
    """A row for each tuple of a bag. An empty bag gives no row, and a null one gives a null tuple."""

    bag: Expr
    element: Column

    def columns(self, *inputs: Columns) -> Columns:
        return {**inputs[0], **_types([self.element])}

    def rewritten(self, change: Change) -> Self:
        return replace(self, bag=change(self.bag))


class Tokens(Operator):
    """A row for each token of a text, which it replaces. A null text gives a null token."""

    text: Column
    token: Column
    delimiters: str
    of_blocks: bool = False
    """Each text is many lines."""
    distinct: bool = False
    """A text need give each of its tokens only once, in any order."""
    times: Column | None = None
    """With `distinct`: how many tokens a row stands for."""

    def columns(self, *inputs: Columns) -> Columns:
        kept = {name: of for name, of in inputs[0].items() if name != self.text.name}
        return kept | _types(filter(None, [self.token, self.times]))

    def reads(self) -> set[str]:
        return {self.text.name}


class Through(Operator):
    """STREAM: each partition's rows pass through a pipe, and come back as open tuples."""

    pipe: Pipe
    row: Expr
    result: Column

    def columns(self, *inputs: Columns) -> Columns:
        return _types([self.result])

    def rewritten(self, change: Change) -> Self:
        return replace(self, row=change(self.row))


class Attach(Operator):
    """Adds the columns of the second input, a relation of at most one row, to each row of the first."""

    alias: str
    hint: str | None

    def columns(self, *inputs: Columns) -> Columns:
        return {**inputs[0], **inputs[1]}


class Union(Operator):
    """The rows of each input in turn, with the columns that all have."""

    def columns(self, *inputs: Columns) -> Columns:
        return {name: of for name, of in inputs[0].items() if all(name in each for each in inputs)}


class Output(Operator):
    """The root of a plan: the values to store, print or collect."""

    values: tuple[Expr, ...]

    def columns(self, *inputs: Columns) -> Columns:
        return {str(position): value.type for position, value in enumerate(self.values)}

    def rewritten(self, change: Change) -> Self:
        return replace(self, values=_changed(self.values, change))


# Across rows


@dataclass(frozen=True, slots=True)
class Measure:
    """What a Group computes from the rows of one of its inputs that meet `where`.

    With no reducer it is the bag of `value`. `shrink` then may map that bag, named by the measure's own column,
    to a smaller one, in a way that can be applied to parts of it first.
    """

    type: Type
    value: Expr
    side: int = 0
    reducer: Reducer | None = None
    where: Expr | None = None
    shrink: Expr | None = None

    @property
    def is_plain(self) -> bool:
        """Whether its state is one value, which Polars updates row by row."""
        return self.reducer is not None and self.reducer.settle is None

    def merging(self, states: Column) -> Measure:
        """For a plain measure: the same result, from its states for parts of the rows."""
        assert self.reducer
        merge = self.reducer.merge
        return Measure(self.type, states, reducer=Reducer(f"total {self.reducer.name}", merge, merge))

    def weighted(self, times: Column) -> Measure:
        """For a count: the same result, from rows that each stand for several."""
        counted = Case(LONG, (is_null(self.value), constant(0, LONG), times))
        return replace(self.merging(times), value=counted, where=self.where)

    def rewritten(self, change: Change) -> Measure:
        return replace(self, value=change(self.value), where=self.where and change(self.where))


class Group(Operator):
    """One row for each key of any input. With no measures it is DISTINCT."""

    keys: tuple[Column, ...]
    keys_by_input: tuple[tuple[Expr, ...], ...]
    measures: Mapping[str, Measure]
    nulls_match: bool = False
    """Whether keys that hold nulls match across inputs. Within one input they always do."""
    ordered: bool = True
    """Whether the rows must come in key order."""
    having: Expr | None = None
    """Over its own columns: the rows to keep, and so to put in order."""

    def columns(self, *inputs: Columns) -> Columns:
        return _types(self.keys) | {name: measure.type for name, measure in self.measures.items()}

    def rewritten(self, change: Change) -> Self:
        return replace(
            self,
            keys_by_input=tuple(_changed(keys, change) for keys in self.keys_by_input),
            measures={name: measure.rewritten(change) for name, measure in self.measures.items()},
        )


type JoinKind = Literal["inner", "left", "right", "full", "anti"]


class Join(Operator):
    """Two inputs with no column in common. Null keys match nothing. With no keys it is CROSS.

    An anti join gives the rows of its first input that match nothing.
    """

    kind: JoinKind
    left_keys: tuple[Expr, ...]
    right_keys: tuple[Expr, ...]
    replicated: bool = False
    ordered: bool = True
    """Whether the rows must come in the same order on every run."""

    def columns(self, *inputs: Columns) -> Columns:
        return inputs[0] if self.kind == "anti" else {**inputs[0], **inputs[1]}

    def rewritten(self, change: Change) -> Self:
        return replace(self, left_keys=_changed(self.left_keys, change), right_keys=_changed(self.right_keys, change))


class Sort(Operator):
    """Stable, with nulls smallest. With a `limit`, only that many leading rows are sure to come out."""

    keys: tuple[Expr, ...]
    descending: tuple[bool, ...]
    limit: int | None = None

    def rewritten(self, change: Change) -> Self:
        return replace(self, keys=_changed(self.keys, change))


class Limit(Operator):
    """The leading rows. `count` is the same for every row."""

    count: Expr

    def rewritten(self, change: Change) -> Self:
        return replace(self, count=change(self.count))


class Rank(Operator):
    """Numbers the rows from 1, in their order. Neighbours with equal keys tie."""

    rank: str
    keys: tuple[Expr, ...] = ()
    dense: bool = False

    def columns(self, *inputs: Columns) -> Columns:
        return {**inputs[0], self.rank: LONG}

    def rewritten(self, change: Change) -> Self:
        return replace(self, keys=_changed(self.keys, change))
