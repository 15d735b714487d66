"""Fields between delimiters, with no quoting: how PigStorage and STREAM read and write them."""

from collections import Counter
from collections.abc import Mapping
from math import isfinite
from typing import IO

import polars as pl

from pyglet_latin.errors import PigError
from pyglet_latin.plan.interfaces import Wanted
from pyglet_latin.plan.types import FRACTIONS, INTEGERS, OpenTuple, RowType, Type
from pyglet_latin.storage.batching import losses_in
from pyglet_latin.storage.lines import Block, Piece, occurrences
from pyglet_latin.values.casts import parse
from pyglet_latin.values.dtypes import dtype
from pyglet_latin.values.numbers import prints_plainly
from pyglet_latin.values.printing import joined, to_text
from pyglet_latin.values.task import current_task, evaluate

_USUAL_DELIMITERS = (",", "\t", ";", "|", "\x01", " ")
_ALWAYS_COUNTED_BYTES = 2**20


def split_fields(lines: pl.Expr, delimiter: str) -> pl.Expr:
    """Open tuples, in which an empty field is null."""
    return lines.str.split(delimiter).list.eval(pl.when(pl.element() != "").then(pl.element()))


def from_whole_rows(rows: pl.Series, wanted: Wanted) -> pl.DataFrame:
    """The wanted columns of open tuples."""
    columns = {name: pl.first().list.get(position, null_on_oob=True) for name, position in wanted.positions.items()}
    return rows.to_frame().select(**columns, **({wanted.whole_row: pl.first()} if wanted.whole_row else {}))


def read_fields(block: Block, delimiter: str, wanted: Wanted, width: int = 0) -> pl.DataFrame:
    """With a `width`, the rows that have another number of fields are counted."""
    is_plain = not wanted.whole_row and len(delimiter.encode()) == 1
    # When Polars reads every field, it refuses a long row, and a short one ends in null.
    reads_all = sorted(wanted.positions.values()) == list(range(width))
    fields = _if_clean(block, delimiter, wanted, reads_all) if is_plain and (wanted.numbers or reads_all) else None
    if fields is None:
        reads_all, fields = False, _with_parsed_numbers(block, delimiter, wanted, is_plain)
    if width and (not reads_all or fields[max(wanted.positions, key=wanted.positions.__getitem__)].has_nulls()):
        _count_ragged_rows(block, delimiter, fields.height, width)
    return fields


def _if_clean(block: Block, delimiter: str, wanted: Wanted, refuses_long_rows: bool) -> pl.DataFrame | None:
    """None if any number needs Java's rules or a warning, or if a row is refused."""
    types = {wanted.positions[name]: dtype(number.type) for name, number in wanted.numbers.items()}
    try:
        fields = _by_polars(block, delimiter, wanted, types, refuses_long_rows)
    except pl.exceptions.ComputeError, pl.exceptions.SchemaError:
        return None
    # A sum is finite only if all its terms are.
    return fields if all(isfinite(each.sum()) for each in fields if each.dtype.is_float()) else None


def _with_parsed_numbers(block: Block, delimiter: str, wanted: Wanted, is_plain: bool) -> pl.DataFrame:
    if is_plain:
        texts = _by_polars(block, delimiter, wanted, {}, False)
    else:
        texts = from_whole_rows(evaluate(lambda lines: split_fields(lines, delimiter), block.lines()), wanted)
    with losses_in([piece.file for piece in block.pieces], block.file_with):
        return texts.with_columns(parse(texts[name], *number).alias(name) for name, number in wanted.numbers.items())


def _by_polars(
    block: Block, delimiter: str, wanted: Wanted, types: Mapping[int, pl.DataType], refuses_long_rows: bool
) -> pl.DataFrame:
    data, extra = block.for_polars()
    fields = pl.scan_csv(
        data,
        has_header=False,
        separator=delimiter,
        quote_char=None,
        schema={str(at): types.get(at, pl.String) for at in range(max(wanted.positions.values()) + 1)},
        extra_columns="raise" if refuses_long_rows else "ignore",
        missing_columns="insert",
        truncate_ragged_lines=not refuses_long_rows,
    )
    return fields.select(**{name: pl.col(str(at)) for name, at in wanted.positions.items()}).collect().slice(extra)


def _count_ragged_rows(block: Block, delimiter: str, rows: int, width: int) -> None:
    """Counts the rows that have fewer or more than the declared number of fields."""
    mark = delimiter.encode()
    if mark not in block.data and width == 1:
        return
    first_line = block.data[: block.data.index(b"\n")]
    usual = first_line.count(mark)
    # Counting the delimiters of each line would double the cost of reading, so a large block's total speaks for it.
    if len(block.data) > _ALWAYS_COUNTED_BYTES and occurrences(block.data, mark) == rows * usual:
        if usual + 1 != width:
            for file, amount in block.runs(rows):
                _note_ragged(file.url, amount, first_line.decode(), delimiter, width)
        return
    lines = (
        block.lines()
        .to_frame("line")
        .with_columns(fields=pl.col("line").str.count_matches(delimiter, literal=True) + 1)
    )
    start = 0
    for file, amount in block.runs(rows) if (lines["fields"] != width).any() else ():
        ragged = lines.slice(start, amount).filter(pl.col("fields") != width)
        kinds = ragged.group_by(pl.col("line").ne("").alias("text"), (pl.col("fields") > width).alias("long"))
        for *_, number, line in kinds.agg(pl.len(), pl.col("line").first()).sort("text", "long").iter_rows():
            _note_ragged(file.url, number, line, delimiter, width)
        start += amount


def _note_ragged(file: str, amount: int, line: str, delimiter: str, width: int) -> None:
    is_short = line.count(delimiter) + 1 < width
    if not line:
        what = "blank lines became rows of nulls"
    elif is_short:
        what = f"rows with fewer than the {width} declared fields were padded with nulls"
    else:
        what = f"rows with more than the {width} declared fields lost the rest"
    current_task().lose(what, amount, line, _cause_of_raggedness(line, delimiter, width, is_short), file)


def _cause_of_raggedness(line: str, delimiter: str, width: int, is_short: bool) -> str | None:
    for other in _USUAL_DELIMITERS[:-1]:
        if width > 1 and line.count(other) + 1 == width:
            return f"another delimiter; {other!r} splits this line into {width} fields"
    if is_short and line.count('"') % 2:
        return "a line break inside quotes; CSVExcelStorage reads those with 'YES_MULTILINE'"
    if is_short:
        return "a title or a cut line" if line else None
    if '"' in line:
        return "quoted CSV; PigStorage knows no quotes, but CSVExcelStorage does"
    return "a delimiter at the end of the line" if line.endswith(delimiter) else None


def likely_delimiter(piece: Piece, width: int) -> str | None:
    """A usual delimiter that splits most of the first lines alike, and into enough fields."""
    lines = [line for line in piece.data[: 2**16].split(b"\n")[:100] if line]
    for delimiter in _USUAL_DELIMITERS if lines else ():
        [(fields, votes)] = Counter(line.count(delimiter.encode()) + 1 for line in lines).most_common(1)
        if 2 * votes > len(lines) and (fields == width if delimiter == " " else fields >= width):
            return delimiter
    return None


def write_fields(frame: pl.DataFrame, row: RowType, delimiter: str, file: IO[bytes]) -> None:
    if isinstance(row, OpenTuple):
        texts = [joined(pl.first(), row, delimiter)]
    else:
        texts = [
            pl.col(name) if _prints_alike(frame[name], of) else to_text(pl.col(name), of)
            for name, of in zip(frame.columns, row.types, strict=True)
        ]
    plain = len(delimiter.encode()) == 1
    if not plain:
        texts = [pl.concat_str([each.cast(pl.String).fill_null("") for each in texts], separator=delimiter)]
    lines = frame.lazy().select(each.alias(str(position)) for position, each in enumerate(texts))
    lines.sink_csv(file, include_header=False, separator=delimiter if plain else "\t", quote_style="never")


def _prints_alike(values: pl.Series, of: Type) -> bool:
    """Whether Polars writes the values as Pig does."""
    return of in INTEGERS or (of in FRACTIONS and prints_plainly(values).all())


def parse_delimiter(written: str) -> str:
    """Besides plain text, Pig takes `\\t`, `\\x` with a hexadecimal code, and `\\u` with a decimal one."""
    try:
        if written.startswith("\\") and len(written) > 1:
            written = "\t" if written == "\\t" else chr(int(written[2:], {"x": 16, "u": 10}[written[1]]))
    except KeyError, ValueError:
        raise PigError(f"{written} is not a delimiter", hint="a delimiter is plain text, not a pattern") from None
    if not written:
        raise PigError("the delimiter is empty")
    return written
