"""Typed, immutable expressions. Each is a type, argument expressions, and what its class adds."""

from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self, dataclass_transform

from pyglet_latin.plan.coercion import shared_row, untyped_form
from pyglet_latin.plan.types import (
    BOOLEAN,
    CHARARRAY,
    DOUBLE,
    INT,
    LONG,
    NULL,
    BagType,
    Field,
    MapType,
    OpenTuple,
    RowType,
    TupleType,
    Type,
    members,
)
from pyglet_latin.source import Span

if TYPE_CHECKING:
    import polars as pl


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
@dataclass(frozen=True, eq=False)
class Expr:
    type: Type
    args: tuple[Expr, ...]

    binds_element: ClassVar[bool] = False
    """Whether the arguments after the first are evaluated once for each tuple of the first, a bag."""

    def __init_subclass__(cls) -> None:
        # Making a dataclass takes long enough to show at start-up, and one with no new field can inherit all.
        if cls.__annotate__:
            dataclass(frozen=True, eq=False)(cls)

    @cached_property
    def _identity(self) -> tuple[Any, ...]:
        return type(self), *(getattr(self, each.name) for each in fields(self) if each.compare)

    @cached_property
    def _hash(self) -> int:
        return hash(self._identity)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expr) and self._hash == other._hash and self._identity == other._identity

    def __getstate__(self) -> dict[str, Any]:
        """Leaves out what is cached: hashes differ between processes."""
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset().union(*(arg.columns for arg in self.args))

    @cached_property
    def has_effects(self) -> bool:
        """Whether it can fail or is impure, so that it must see just the rows that reach it, once."""
        return any(arg.has_effects for arg in self.args)

    @cached_property
    def is_repeatable(self) -> bool:
        """Whether equal rows give equal results, or the same error."""
        return not any(
            isinstance(part, Random) or (isinstance(part, Call) and part.effects and part.python)
            for part in self.walk()
        )

    @cached_property
    def uses_element(self) -> bool:
        return any(arg.uses_element for arg in (self.args[:1] if self.binds_element else self.args))

    @cached_property
    def depth(self) -> int:
        return 1 + max((arg.depth for arg in self.args), default=0)

    @cached_property
    def size(self) -> int:
        return 1 + sum(arg.size for arg in self.args)

    def with_args(self, *args: Expr) -> Self:
        unchanged = len(args) == len(self.args) and all(new is old for new, old in zip(args, self.args, strict=True))
        return self if unchanged else replace(self, args=args)

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            yield (each := pending.pop())
            pending += each.args

    def rewrite(self, change: Callable[[Expr], Expr]) -> Expr:
        """Apply `change` to every part, from the leaves up."""
        return change(self.with_args(*(arg.rewrite(change) for arg in self.args)) if self.args else self)

    def substitute(self, columns: Mapping[str, Expr]) -> Expr:
        def change(part: Expr) -> Expr:
            return columns.get(part.name, part) if isinstance(part, Column) else simplified(part)

        return self.rewrite(change)

    def with_element(self, element: Expr) -> Expr:
        if isinstance(self, Element):
            return element
        free = 1 if self.binds_element else len(self.args)
        return simplified(self.with_args(*(arg.with_element(element) for arg in self.args[:free]), *self.args[free:]))


# Leaves


class Column(Expr):
    """A column of the input. A name stands for the same values wherever it occurs in a plan."""

    name: str

    @cached_property
    def columns(self) -> frozenset[str]:
        return frozenset([self.name])


class Element(Expr):
    """The current tuple of the nearest enclosing operation on a bag."""

    uses_element = True


class Constant(Expr):
    """A scalar as Pig prints it, or null."""

    text: str | None


class Random(Expr):
    seed: int

    has_effects = True


# Scalars


class Cast(Expr):
    label: str = field(default="", compare=False)
    """What to call the value when it does not convert."""


class Arithmetic(Expr):
    """Operands of one type, joined from left to right."""

    operators: tuple[str, ...]


class Negate(Expr):
    pass


class Compare(Expr):
    operator: str


class In(Expr):
    """Whether the first argument equals one of the others, which are constants and not null."""


class And(Expr):
    pass


class Or(Expr):
    pass


class Not(Expr):
    pass


class IsNull(Expr):
    pass


class Case(Expr):
    """Conditions and values in turn, then the value for when all are false. A null condition gives null."""


class Coalesce(Expr):
    pass


class Call(Expr):
    """`kernel(*parameters, *arguments)`, which takes and gives Polars expressions, row by row."""

    name: str
    kernel: Callable[..., pl.Expr]
    parameters: tuple[Hashable, ...] = ()
    effects: bool = False
    """It can raise, or is impure."""
    python: bool = False
    """It runs Python for each row, so it needs processes to use several cores."""
    span: Span | None = None
    """Where to report its errors. It also keeps two calls of an impure function apart."""

    @cached_property
    def has_effects(self) -> bool:
        return self.effects or any(arg.has_effects for arg in self.args)


class Nth(Expr):
    """The text that its argument counts to, from 0."""

    texts: tuple[str, ...] = field(repr=False)


class Tokenize(Expr):
    delimiters: str


# Tuples and maps


class MakeTuple(Expr):
    pass


class Item(Expr):
    position: int


class Tail(Expr):
    """An open tuple from a position on."""

    position: int


class Splice(Expr):
    """Open tuples joined end to end."""


class MakeMap(Expr):
    """Keys and values in turn."""


class Lookup(Expr):
    pass


class Entries(Expr):
    """A map as a bag of (key, value)."""


# Bags. BagMap and Fold give null for a null bag; the others take it as empty.


class MakeBag(Expr):
    pass


class Spread(Expr):
    """A tagged value as the bag of rows that FLATTEN makes of it."""


class BagMap(Expr):
    binds_element = True


class BagFilter(Expr):
    binds_element = True


class BagSort(Expr):
    descending: tuple[bool, ...]

    binds_element = True


class BagLimit(Expr):
    pass


class BagDistinct(Expr):
    """Without duplicates, and sorted."""


class BagExplode(Expr):
    """Each tuple is repeated for every tuple of the bag at `position`, which that tuple replaces."""

    position: int


@dataclass(frozen=True)
class Reducer:
    """Reduces many values to one state, and many states to one, so that it can work before a shuffle.

    `reduce` and `merge` give Polars aggregations, which skip nulls. Alternatively they just gather a list, and
    `settle(lists, merging)` then reduces each list, row by row.
    """

    name: str
    reduce: Callable[[pl.Expr], pl.Expr]
    merge: Callable[[pl.Expr], pl.Expr]
    settle: Callable[[pl.Expr, bool], pl.Expr] | None = None
    counts: bool = False
    """Its state for no values is 0. Otherwise that state may be null."""


class Fold(Expr):
    """The state of a reducer over the second argument's value for each tuple of a bag. Null for a null bag."""

    reducer: Reducer

    binds_element = True


# Builders


def column(name: str, of: Type) -> Column:
    return Column(of, (), name)


def constant(value: str | int | None, of: Type) -> Constant:
    return Constant(of, (), None if value is None else str(value))


def element_of(bag: Expr) -> Element:
    return Element(row_of(bag), ())


def row_of(bag: Expr) -> RowType:
    assert isinstance(bag.type, BagType)
    return bag.type.row


def cast(value: Expr, to: Type, label: str = "") -> Expr:
    if value.type is to or value.type == to:
        return value
    if isinstance(value, Constant) and (value.text is None or (value.type is INT and to in (LONG, DOUBLE))):
        return constant(value.text, to)
    return Cast(to, (value,), label)


def item(row: Expr, position: int) -> Expr:
    assert isinstance(row.type, TupleType | OpenTuple)
    of = row.type.fields[position].type if isinstance(row.type, TupleType) else row.type.item
    return simplified(Item(of, (row,), position))


def make_tuple(values: list[Expr], names: list[str | None] | None = None) -> Expr:
    if not values:
        return MakeTuple(OpenTuple(NULL), ())
    named = zip(names or [None] * len(values), values, strict=True)
    return MakeTuple(TupleType(tuple(Field(name, value.type) for name, value in named)), tuple(values))


def make_bag(rows: list[Expr]) -> Expr:
    """Tuples that differ in type keep their values, in untyped places."""
    row = shared_row([each.type for each in rows])
    return MakeBag(BagType(row), tuple(cast(each, row) for each in rows))


def make_map(entries: Sequence[tuple[Expr, ...]], value_type: Type) -> Expr:
    parts = (part for key, value in entries for part in (cast(key, CHARARRAY), cast(value, value_type)))
    return MakeMap(MapType(value_type), tuple(parts))


def splice(parts: list[Expr]) -> Expr:
    """Tuples, open or not, joined into an open one."""
    row = OpenTuple(untyped_form(member for part in parts for member in members(part.type)))
    return Splice(row, tuple(cast(part, row) for part in parts)) if len(parts) > 1 else cast(parts[0], row)


def map_bag(bag: Expr, row: Expr) -> Expr:
    assert isinstance(row.type, TupleType | OpenTuple)
    return simplified(BagMap(BagType(row.type), (bag, row)))


def is_null(value: Expr) -> Expr:
    return IsNull(BOOLEAN, (value,))


def negated(condition: Expr) -> Expr:
    return Not(BOOLEAN, (condition,))


def compare(left: Expr, operator: str, right: Expr) -> Expr:
    return Compare(BOOLEAN, (left, right), operator)


def all_of(conditions: list[Expr]) -> Expr:
    return conditions[0] if len(conditions) == 1 else And(BOOLEAN, tuple(conditions))


def any_of(conditions: list[Expr]) -> Expr:
    return conditions[0] if len(conditions) == 1 else Or(BOOLEAN, tuple(conditions))


def is_null_constant(value: Expr) -> bool:
    return isinstance(value, Constant) and value.text is None


def simplified(value: Expr) -> Expr:
    """Undo a tuple that is built only to be taken apart, and a bag that is mapped only to be folded."""
    match value:
        case Item(args=(MakeTuple(args=parts, has_effects=False),), position=position):
            return parts[position]
        case Item(args=(Splice(args=(Cast(args=(MakeTuple(args=parts),)), rest), has_effects=False),), position=at):
            return cast(parts[at], value.type) if at < len(parts) else item(rest, at - len(parts))
        case Fold(args=(BagMap(args=(bag, row), has_effects=False), body)):
            return simplified(value.with_args(bag, body.with_element(row)))
        case Fold(args=(bag, Nth(args=(number,))), reducer=Reducer(counts=True)):
            return value.with_args(bag, number)
    return value


TRUE = constant("true", BOOLEAN)
