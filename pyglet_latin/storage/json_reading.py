"""JSON Lines as typed columns. Polars reads them by name; Python reads again the lines where Pig could differ."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import polars as pl

from pyglet_latin.plan.types import (
    BOOLEAN,
    CHARARRAY,
    FRACTIONS,
    INTEGERS,
    Atom,
    BagType,
    MapType,
    OpenTuple,
    TupleType,
    Type,
)
from pyglet_latin.storage.batching import losses_in
from pyglet_latin.storage.json_nested import read_nested
from pyglet_latin.storage.lines import Block, occurrences
from pyglet_latin.values.casts import cast
from pyglet_latin.values.dtypes import dtype
from pyglet_latin.values.foreign import field_names, import_as
from pyglet_latin.values.python import from_python
from pyglet_latin.values.task import current_task, evaluate, patched

_NATIVE = (BOOLEAN, *INTEGERS, *FRACTIONS)
_RETRIED_LINES = 2048
"""A line that Polars refuses sends this many around it to Python."""
_LONE_SURROGATE = re.compile(r"\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)", re.IGNORECASE)
_HALF_A_CHARACTER = re.compile(rb"\\u(?i:d[89ab]..(?!\\ud[c-f])|d[c-f](?<!\\ud[89ab]..\\ud[c-f]))")
"""Quickly finds what may be a lone surrogate, which Polars would read as a null character."""


class Number(str):
    """A JSON number, as it was written."""


_DECODER = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=Number, strict=False)


def parse_object(line: str, fate: str) -> dict[str, Any] | None:
    """A line that holds no object is counted as one that met its `fate`."""
    whole = _LONE_SURROGATE.sub(lambda found: "\ufffd" if found[1] else found[0], line) if "\\u" in line else line
    try:
        if isinstance(value := _DECODER.decode(whole), dict):
            return value
    except ValueError, RecursionError:
        pass
    if not line.strip():
        current_task().lose(f"blank lines {fate}", 1, line)
    else:
        spread = line.strip()[0] in "[]" or line.strip()[-1] in "{,"
        cause = "a JSON array or an indented document; each line must hold one object" if spread else None
        current_task().lose(f"lines that are not a JSON object {fate}", 1, line, cause)
    return None


def json_text(value: Any) -> str | None:
    """A string as itself, and any other value as JSON."""
    return None if value is None else str(value) if isinstance(value, str) else _encoded(value)


def _encoded(value: Any) -> str:
    match value:
        case Number():
            return value
        case list():
            return f"[{','.join(map(_encoded, value))}]"
        case dict():
            return f"{{{','.join(f'{_encoded(key)}:{_encoded(each)}' for key, each in value.items())}}}"
    return json.dumps(value, ensure_ascii=False)


def goes_by_position(members: Sequence[str], names: Sequence[str]) -> bool:
    """If no member has a field's name, or if there is one for each field and no name is out of its place."""
    shared = [at for at, member in enumerate(members) if member in names]
    if len(members) == len(names):
        return len(shared) < len(names) and all(members[at] == names[at] for at in shared)
    return bool(members) and not shared


@dataclass(frozen=True)
class JsonReader:
    row: TupleType
    positions: Sequence[int]
    """The fields to read."""

    @property
    def _chosen(self) -> TupleType:
        names = field_names(self.row)
        return TupleType(tuple(replace(self.row.fields[at], name=names[at]) for at in self.positions))

    def read(self, block: Block) -> pl.Series:
        """A tuple of the chosen fields for each line."""
        data, _ = block.for_polars()
        rows = self._natively(data, occurrences(block.data, b"\n"))
        with losses_in([piece.file for piece in block.pieces], block.file_with):
            if rows is not None:
                unusual = self._unusual(rows, block.lines)
                if not unusual.any():
                    return self._typed(rows)
            if len(block.pieces) > 1:
                return pl.concat(self.read(Block([piece])) for piece in block.pieces)
            if rows is None:
                return pl.concat(self._in_slices(block.lines()))
            return self._repaired(rows, unusual, block.lines())

    def _in_slices(self, lines: pl.Series) -> Iterator[pl.Series]:
        for start in range(0, len(lines), _RETRIED_LINES):
            some = lines.slice(start, _RETRIED_LINES)
            rows = self._natively(b"\n" + some.str.join("\n").item().encode(), len(some))
            yield self._in_python(some) if rows is None else self._repaired(rows, self._unusual(rows, some.clone), some)

    def _natively(self, data: bytes, lines: int) -> pl.DataFrame | None:
        if b"\\" in data and _HALF_A_CHARACTER.search(data):
            return None
        chosen = self._chosen
        if (nested := read_nested(data, lines, _foreign(chosen, False))) is not None:
            return nested
        for members in dict.fromkeys(_foreign(chosen, flat) for flat in (False, True)):
            assert isinstance(members, pl.Struct)
            try:
                rows = pl.read_ndjson(data, schema=members.to_schema())
            except pl.exceptions.PolarsError:
                continue
            return rows if rows.height == lines else None
        return None

    def _typed(self, rows: pl.DataFrame) -> pl.Series:
        fields = zip(rows.dtypes, self._chosen.fields, strict=True)
        columns = (
            import_as(pl.nth(at), foreign, field.type, field.name or "").alias(str(at))
            for at, (foreign, field) in enumerate(fields)
        )
        return rows.select(columns).to_struct()

    def _unusual(self, rows: pl.DataFrame, get_lines: Callable[[], pl.Series]) -> pl.Series:
        """The rows that Polars may have read in its own way. The values raise doubts, and the lines settle most."""
        doubts = (_may_differ(pl.nth(at), each).fill_null(False).alias(str(at)) for at, each in enumerate(rows.dtypes))
        missing, *misread = rows.lazy().select(pl.any_horizontal(pl.all().is_null()).alias("null"), *doubts).collect()
        if not any(each.any() for each in (missing, *misread)):
            return missing
        lines = get_lines()
        unusual = patched(missing, missing, self._has_other_names, lines)
        for (name, foreign), doubt in zip(rows.schema.items(), misread, strict=True):
            pattern = rf'"{pl.escape_regex(name)}"\s*:\s*(?:-?[0-9]+[.eE]|[0-9-]{{19}}|[\[{{])'
            unusual |= patched(doubt, doubt, partial(_contains, pattern), lines) if foreign == pl.String else doubt
        return unusual

    def _repaired(self, rows: pl.DataFrame, unusual: pl.Series, lines: pl.Series) -> pl.Series:
        others = rows.select(pl.when(~unusual).then(pl.all()).name.keep())
        return patched(self._typed(others), unusual, self._in_python, lines)

    def _has_other_names(self, lines: pl.Series) -> pl.Series:
        # Unlike `json_decode`, this reader takes any value as text.
        wrapped = '{"_":' + lines.str.join('}\n{"_":').item() + "}"
        try:
            members = pl.read_ndjson(wrapped.encode(), schema={"_": pl.Map(pl.String, pl.String)})["_"].map.keys()
        except pl.exceptions.PolarsError:
            return lines.is_not_null()
        names, kinds = field_names(self.row), members.unique()
        return members.is_in(kinds.filter([goes_by_position(each, names) for each in kinds.to_list()]).implode())

    def _in_python(self, lines: pl.Series) -> pl.Series:
        chosen, names = self._chosen, field_names(self.row)
        picks = [(at, self.row.types[at], names[at]) for at in self.positions]
        found = (_fields(parse_object(line, "became rows of nulls") or {}, names) for line in lines.to_list())
        rows = [[_as_texts(values[at], of, name) for at, of, name in picks] for values in found]
        texts = _textual(chosen)
        return evaluate(lambda each: cast(each, texts, chosen), from_python(rows, texts))


def _contains(pattern: str, lines: pl.Series) -> pl.Series:
    return lines.str.contains(pattern)


def _foreign(of: Type, flat_bags: bool) -> pl.DataType:
    match of:
        case TupleType():
            return pl.Struct(
                {name: _foreign(each, flat_bags) for name, each in zip(field_names(of), of.types, strict=True)}
            )
        case BagType(TupleType((only,))) if flat_bags and isinstance(only.type, Atom):
            return pl.List(_foreign(only.type, flat_bags))
        case OpenTuple(inner) | BagType(inner):
            return pl.List(_foreign(inner, flat_bags))
        case MapType(value):
            return pl.Map(pl.String, _foreign(value, flat_bags))
    return dtype(of) if of in _NATIVE else pl.String()


def _may_differ(value: pl.Expr, foreign: Any) -> pl.Expr:
    """Polars matches a tuple's members by name alone. As text, it respells numbers and containers."""
    match foreign:
        case pl.Struct():
            parts = ((value.struct[at], each.dtype) for at, each in enumerate(foreign.fields))
            return value.is_not_null() & pl.any_horizontal(part.is_null() | _may_differ(part, of) for part, of in parts)
        case pl.List():
            return value.list.eval(_may_differ(pl.element(), foreign.inner)).list.any()
        case pl.Map():
            return _may_differ(value.map.values(), pl.List(foreign.value))
    if foreign == pl.String:
        return value.cast(pl.Binary).bin.get(0, null_on_oob=True).is_in(list(b"-0123456789[{"))
    return value.is_null() & False


def _textual(of: Type) -> Type:
    match of:
        case TupleType(fields):
            return TupleType(tuple(replace(field, type=_textual(field.type)) for field in fields))
        case BagType(TupleType() as row):
            return BagType(TupleType(tuple(replace(field, type=_textual(field.type)) for field in row.fields)))
        case MapType(value):
            return MapType(_textual(value))
    return CHARARRAY if isinstance(of, Atom) else of


def _fields(members: dict[str, Any], names: Sequence[str]) -> list[Any]:
    if goes_by_position(list(members), names):
        return [*members.values(), *[None] * len(names)]
    return list(map(members.get, names))


def _as_texts(value: Any, of: Type, label: str) -> Any:
    """The value in the shape of the type, with text for each scalar."""
    if value is None or isinstance(of, Atom):
        return json_text(value)
    match of, value:
        case TupleType(), dict() | list():
            names = field_names(of)
            values = _fields(value, names) if isinstance(value, dict) else value
            return tuple(map(_as_texts, values, of.types, names, strict=False))
        case OpenTuple(), dict() | list():
            return tuple(map(json_text, value.values() if isinstance(value, dict) else value))
        case BagType(row), list():
            return [_as_texts(each if isinstance(each, dict | list) else [each], row, label) for each in value]
        case MapType(inner), dict():
            return {key: _as_texts(each, inner, label) for key, each in value.items()}
    current_task().lose(f"values of {label} that do not read as {of} became null", 1, json_text(value) or "")
    return None
