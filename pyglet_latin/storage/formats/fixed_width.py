"""FixedWidthLoader and FixedWidthStorer: each field has its own range of columns, as in `-5, 7-10, 12, 14-`."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from pyglet_latin.errors import PigError
from pyglet_latin.plan.interfaces import Batch, Input, Layout, Part, Split, Storer, Wanted
from pyglet_latin.plan.schemas import schema_from_text
from pyglet_latin.plan.types import BYTEARRAY, CHARARRAY, DATETIME, FRACTIONS, Field, RowType, TupleType, Type, tuple_of
from pyglet_latin.storage.batching import count_lines
from pyglet_latin.storage.declaration import PIGGYBANK, Arguments, reads, writes
from pyglet_latin.storage.delimited import write_fields
from pyglet_latin.storage.lines import Block, LineLoader, Piece
from pyglet_latin.storage.tables import with_schema
from pyglet_latin.values import datetimes
from pyglet_latin.values.foreign import field_names
from pyglet_latin.values.numbers import trimmed
from pyglet_latin.values.printing import to_text
from pyglet_latin.values.task import current_task, evaluate, patched

_RANGE = re.compile(r"\s*(?:(?P<only>[0-9]{1,6})|(?P<first>[0-9]{0,6})\s*-\s*(?P<last>[0-9]{0,6}))\s*")


class _Range(NamedTuple):
    start: int
    width: int | None


def _ranges(text: str) -> Iterator[_Range]:
    for written in text.split(","):
        found = _RANGE.fullmatch(written)
        first = int(found["only"] or found["first"] or 1) if found else 0
        last = found and (found["only"] or found["last"])
        if first < 1 or (last and int(last) < first):
            hint = "columns count from 1, as in '-5, 7-10, 12, 14-'"
            raise PigError(f"{written.strip()!r} is not a range of columns", hint=hint)
        yield _Range(first - 1, int(last) - first + 1 if last else None)


@reads("FixedWidthLoader", java=[PIGGYBANK])
class FixedWidthLoader(LineLoader):
    def __init__(self, arguments: Arguments) -> None:
        super().__init__(arguments.settings)
        ranges, header, schema = arguments.padded("", "USE_HEADER", "")
        self._ranges = list(_ranges(ranges))
        self._skips_header = header.upper() == "SKIP_HEADER"
        self._schema = schema_from_text(schema or ",".join(f"f{at}" for at in range(len(self._ranges))))
        if len(self._schema.fields) > len(self._ranges):
            raise PigError(f"the schema has {len(self._schema.fields)} fields for {len(self._ranges)} ranges")

    def layout(self, source: Input, declared: TupleType | None) -> Layout:
        return Layout(TupleType(tuple(Field(each.name, BYTEARRAY) for each in self._schema.fields)), self._schema)

    def pieces(self, split: Split, size: int) -> Iterator[Piece]:
        for piece in super().pieces(split, size):
            if not (piece.starts_file and self._skips_header):
                yield piece
            elif rest := piece.data.partition(b"\n")[2]:
                yield piece._replace(data=rest)

    def parse(self, block: Block, wanted: Wanted) -> Batch:
        fields = {name: trimmed(pl.first().str.slice(*self._ranges[at])) for name, at in wanted.positions.items()}
        lines = block.lines()
        count_lines(lines, evaluate(trimmed, lines) == "", block.runs(len(lines)), "blank lines became rows of nulls")
        frame = lines.to_frame().lazy().select(**fields)
        return block.batch(frame.select(pl.when(pl.all() != "").then(pl.all()).name.keep()).collect())


@writes("FixedWidthStorer", java=[PIGGYBANK])
class FixedWidthStorer(Storer):
    def __init__(self, arguments: Arguments) -> None:
        ranges, header = arguments.padded("", "NO_HEADER")
        self._ranges = list(_ranges(ranges))
        self._writes_header = header.upper() == "WRITE_HEADER"
        if any(left.width is None or left.start + left.width > right.start for left, right in pairwise(self._ranges)):
            raise PigError("the ranges of columns must follow one another, and not overlap")

    def check(self, row: RowType) -> None:
        if (width := len(with_schema(row, "FixedWidthStorer").fields)) > len(self._ranges):
            raise PigError(f"the rows have {width} fields for {len(self._ranges)} ranges")

    def write(self, batches: Iterable[pl.DataFrame], part: Part) -> None:
        row, header = with_schema(part.row, "FixedWidthStorer"), self._writes_header
        names = field_names(row)
        with part.open() as file:
            for frame in batches:
                cells = [_fitted(*each) for each in zip(frame, row.types, names, self._ranges, strict=False)]
                if header and frame.height:
                    titles = (pl.Series([name[: own.width]]) for name, own in zip(names, self._ranges, strict=False))
                    cells = [title.append(cell) for title, cell in zip(titles, cells, strict=True)]
                    header = False
                write_fields(evaluate(self._line, *cells).to_frame(), tuple_of([CHARARRAY]), "\t", file)

    def _line(self, *cells: pl.Expr) -> pl.Expr:
        parts, end = [], 0
        for cell, (start, width) in zip(cells, self._ranges, strict=False):
            parts += [pl.lit(" " * (start - end)), cell.fill_null("").str.pad_start(width or 0)]
            end = start + (width or 0)
        return pl.concat_str(parts)


def _fitted(values: pl.Series, of: Type, name: str, columns: _Range) -> pl.Series:
    """A fraction that is too wide is rounded. Any other value that does not fit its columns is left out."""
    shown = (
        evaluate(lambda each: datetimes.from_instant(datetimes.instant(each), "UTC"), values)
        if of is DATETIME
        else values
    )
    text = evaluate(partial(to_text, of=of), shown)
    misfit = text.str.contains_any(["\n", "\r"])
    if columns.width is not None:
        misfit |= text.str.len_chars() > columns.width
    if not misfit.any():
        return text
    fitted = patched(text, misfit, partial(_rounded, columns.width if of in FRACTIONS else None), values)
    for lost, fate in ((fitted.is_null(), "were left blank"), (fitted.is_not_null(), "were rounded")):
        if len(samples := text.filter(misfit & lost)):
            current_task().lose(f"values of {name} that do not fit their columns {fate}", len(samples), samples[0])
    return fitted


def _rounded(width: int | None, values: pl.Series) -> pl.Series:
    def fit(number: float, width: int) -> str | None:
        texts = (f"{number:.{places}f}" for places in reversed(range(width)))
        return next((text for text in texts if len(text) <= width and text[-1].isdigit()), None)

    return pl.Series([fit(each, width) if width else None for each in values], dtype=pl.String)
