"""Conversions between types. Text that does not convert becomes null, and is counted."""

from collections.abc import Callable
from functools import partial

import polars as pl

from pyglet_latin.plan.types import (
    BIG,
    BOOLEAN,
    BYTEARRAY,
    CHARARRAY,
    DATETIME,
    DOUBLE,
    FRACTIONS,
    INTEGERS,
    LONG,
    LOOSE_TEXT,
    NULL,
    NUMBERS,
    TAGGED,
    TEXTS,
    Atom,
    BagType,
    MapType,
    OpenTuple,
    RowType,
    TupleType,
    Type,
    same_shape,
    tuple_of,
)
from pyglet_latin.values import bignumbers, datetimes, nested_text, numbers, tagged
from pyglet_latin.values.dtypes import as_map, as_tuple, dtype, entries_of, unless_null
from pyglet_latin.values.printing import to_text
from pyglet_latin.values.task import by_distinct_value, current_task, evaluate, patched, per_batch, per_value


def cast(value: pl.Expr, source: Type, target: Type, label: str = "") -> pl.Expr:
    """`label` is what a warning calls the value."""
    if same_shape(source, target) or (source in TEXTS and target in TEXTS):
        return value
    if source is NULL:
        return pl.when(value.is_not_null()).then(pl.lit(None, dtype(target)))
    if target is TAGGED:
        return _tag(value, source)
    if target in TEXTS:
        return to_text(value, source)
    if source is TAGGED:
        return per_batch(partial(_untag, target=target, label=label), [value], dtype(target))
    if source in TEXTS:
        return per_batch(partial(parse, target=target, label=label), [value], dtype(target))
    if isinstance(source, Atom) and isinstance(target, Atom):
        return _convert_scalar(value, source, target)
    if isinstance(source, Atom) or isinstance(target, Atom):
        return pl.when(value.is_null()).then(pl.lit(None, dtype(target)))
    return once(partial(_convert_members, source=source, target=target, label=label), value, dtype(target))


def once(function: Callable[[pl.Expr], pl.Expr], value: pl.Expr, result: pl.DataType) -> pl.Expr:
    """`function(value)`, with `value` computed once however often the function uses it."""
    if value.meta.is_column():
        return function(value)
    return per_batch(partial(evaluate, function), [value], result)


def parse(text: pl.Series, target: Type, label: str = "") -> pl.Series:
    reading = partial(_parse, target=target, label=label)
    parsed = reading(text) if target in INTEGERS or target in FRACTIONS else by_distinct_value(reading, text)
    if parsed.null_count() == text.null_count():
        return parsed
    unread = text.filter(parsed.is_null())
    if len(lost := unread.filter(unread.str.strip_chars(" \t") != "")):
        kind = str(target) if isinstance(target, Atom) else type(target).__name__.removesuffix("Type").lower()
        what = f"values{f' of {label}' if label else ''} that do not read as {kind} became null"
        current_task().lose(what, len(lost), lost[0], _likely_cause(lost[0], label, target))
    return parsed


def _likely_cause(sample: str, label: str, target: Type) -> str | None:
    if sample.strip().lower() in ("n/a", "#n/a", "na", "null", "none", "nan", "\\n", "-", "?"):
        return "a marker for a missing value"
    if label and sample.strip('" ').lower().startswith(label.lower()):
        return "a header row; FILTER it out, or load with CSVExcelStorage and 'SKIP_INPUT_HEADER'"
    if '"' in sample:
        return "quoted CSV; PigStorage knows no quotes, but CSVExcelStorage does"
    if target is DATETIME:
        return "not ISO 8601; load it as chararray, and give ToDate its pattern, such as 'dd/MM/yyyy'"
    if "," in sample and sample.strip(" +-").replace(",", "").replace(".", "").isdigit():
        return "a decimal comma or a thousands separator; load it as chararray, and REPLACE the comma"
    return None


def _parse(text: pl.Series, target: Type, label: str) -> pl.Series:
    if target in INTEGERS or target in FRACTIONS:
        return numbers.parse_number(text, target)
    if target is DATETIME:
        return datetimes.parse_iso(text)
    if target is BOOLEAN:
        return text.str.to_lowercase().replace_strict(
            {"true": True, "false": False}, default=None, return_dtype=pl.Boolean
        )
    if target in BIG:
        return pl.Series([(each and bignumbers.parse(each, target)) or None for each in text], dtype=pl.String)
    match target:
        case BagType(row):
            bodies = evaluate(nested_text.bag_bodies, text)
            if (
                isinstance(row, TupleType)
                and len(row.fields) == 1
                and not bodies.explode().str.contains(",", literal=True).any()
            ):
                [field] = row.fields
                return bodies.list.eval(as_tuple([cast(pl.element(), BYTEARRAY, field.type, field.name or label)]))
            rows = cast(nested_text.split_members(pl.element()), OpenTuple(), row, label)
            return bodies.list.eval(rows)
        case MapType(value):
            entries = evaluate(nested_text.map_entries, text)
            return evaluate(lambda found: _map_from(found, BYTEARRAY, value, label), entries)
    return evaluate(lambda each: cast(nested_text.tuple_members(each), OpenTuple(), target, label), text)


def _convert_scalar(value: pl.Expr, source: Atom, target: Atom) -> pl.Expr:
    if source is DATETIME:
        return cast(datetimes.instant(value), LONG, target)
    if target is DATETIME:
        return datetimes.from_instant(cast(value, source, LONG), datetimes.default_zone())
    if source in BIG or target in BIG:
        widened = (
            value.cast(pl.Float64) if source in FRACTIONS else value.cast(pl.Int32) if source is BOOLEAN else value
        )
        text = to_text(widened, DOUBLE if source in FRACTIONS else source)
        return per_value(partial(bignumbers.convert, to=target), [text], dtype(target))
    if source in FRACTIONS and target in INTEGERS:
        return once(partial(numbers.saturated, to=target), value, dtype(target))
    return value.cast(dtype(target), wrap_numerical=source in INTEGERS and target in INTEGERS)


def _convert_members(value: pl.Expr, source: Type, target: Type, label: str) -> pl.Expr:
    match source, target:
        case (BagType(inner), BagType(wanted)) | (OpenTuple(inner), OpenTuple(wanted)):
            return value.list.eval(cast(pl.element(), inner, wanted, label))
        case MapType(inner), MapType(wanted):
            return _map_from(entries_of(value), inner, wanted, label)
        case TupleType(), OpenTuple(item):
            fields = [_field(value, source, at, item, label) for at in range(len(source.fields))]
            return unless_null(value, pl.list(*fields))
        case TupleType() | OpenTuple(), TupleType(wanted_fields):
            fields = [_field(value, source, at, each.type, each.name or label) for at, each in enumerate(wanted_fields)]
            return unless_null(value, as_tuple(fields))
    return pl.when(value.is_null()).then(pl.lit(None, dtype(target)))


def _field(row: pl.Expr, of: RowType, position: int, target: Type, label: str) -> pl.Expr:
    if isinstance(of, OpenTuple):
        return cast(row.list.get(position, null_on_oob=True), of.item, target, label)
    if position >= len(of.fields):
        return pl.lit(None, dtype(target))
    return cast(row.struct.field(str(position)), of.fields[position].type, target, label)


def _map_from(entries: pl.Expr, source: Type, target: Type, label: str) -> pl.Expr:
    return as_map(cast(entries, BagType(tuple_of([CHARARRAY, source])), BagType(tuple_of([CHARARRAY, target])), label))


def _tag(value: pl.Expr, source: Type) -> pl.Expr:
    match source:
        case Atom():
            return pl.lit(tagged.LETTERS[CHARARRAY if source is LOOSE_TEXT else source]) + to_text(value, source)
        case BagType(row):
            letter, members = tagged.BAG, value.list.eval(_tag(pl.element(), row))
        case MapType(inner):
            pair = pl.element().struct
            both = pl.list(pair.field("0"), cast(pair.field("1"), inner, TAGGED))
            letter, members = tagged.MAP, entries_of(value).list.eval(both).list.eval(pl.element().explode())
        case _:
            letter, members = tagged.TUPLE, cast(value, source, OpenTuple(TAGGED))
    return per_value(partial(tagged.pack, letter), [members], pl.String())


def _untag(values: pl.Series, target: Type, label: str) -> pl.Series:
    """Each kind of value converts as it would in a typed place."""
    letters = values.str.head(1)
    result = pl.Series(dtype=dtype(target)).clear(len(values))
    for letter in letters.drop_nulls().unique():
        convert = partial(_untag_kind, letter=letter, target=target, label=label)
        result = patched(result, letters == letter, partial(evaluate, convert), values)
    return result


def _untag_kind(value: pl.Expr, letter: str, target: Type, label: str) -> pl.Expr:
    match letter, target:
        case tagged.TUPLE, TupleType() | OpenTuple():
            return cast(tagged.members_of(value, letter), OpenTuple(TAGGED), target, label)
        case tagged.BAG, BagType(row):
            return tagged.members_of(value, letter).list.eval(cast(pl.element(), TAGGED, row, label))
        case tagged.MAP, MapType(inner):
            pairs = as_tuple([pl.element().gather_every(2), pl.element().gather_every(2, 1)])
            return _map_from(tagged.members_of(value, letter).list.eval(pairs), TAGGED, inner, label)
    source = tagged.ATOMS.get(letter)
    if source in (*NUMBERS, BOOLEAN, DATETIME) and target in NUMBERS:
        return cast(cast(tagged.content_of(value), CHARARRAY, source), source, target)
    return cast(tagged.print_tagged(value), CHARARRAY, target, label)
