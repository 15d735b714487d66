"""CSVExcelStorage and CSVLoader: comma-separated values with quotes, as spreadsheets have them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import IO

import polars as pl

from pyglet_latin.errors import PigError
from pyglet_latin.plan.interfaces import Batch, InputFile, Part, Split, Storer, Wanted
from pyglet_latin.plan.types import CHARARRAY, INTEGERS, UNTYPED, OpenTuple, RowType, TupleType, Type, tuple_of
from pyglet_latin.storage import delimited
from pyglet_latin.storage.absent_delimiter import DelimitedLoader
from pyglet_latin.storage.batching import count_lines, large_frames
from pyglet_latin.storage.compression import open_input
from pyglet_latin.storage.declaration import PIGGYBANK, Arguments, reads, writes
from pyglet_latin.storage.lines import Block, Piece
from pyglet_latin.storage.quoted import Dialect
from pyglet_latin.values.foreign import field_names
from pyglet_latin.values.printing import to_text
from pyglet_latin.values.task import current_task

FORMULAS_SETTING = "pyglet.csv.escape.formulas"
_FORMULA = r"'*[=+\-@\t\r]"
_NUMBER = r"[+-](?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?$"
_HEADERS = ("DEFAULT", "READ_INPUT_HEADER", "SKIP_INPUT_HEADER", "WRITE_OUTPUT_HEADER", "SKIP_OUTPUT_HEADER")
_WIDEST_PATTERN = 1000


class _Options:
    def __init__(self, arguments: Arguments) -> None:
        delimiter, multiline, line_end, header = arguments.padded(",", "NO_MULTILINE", "NOCHANGE", "DEFAULT")
        self.delimiter = delimited.parse_delimiter(delimiter)
        if len(self.delimiter.encode()) > 1 or self.delimiter in '"\r\n':
            raise PigError(f"the delimiter of {arguments.name} must be one ASCII character, not a quote or a line end")
        self.multiline = arguments.choice(multiline, "YES_MULTILINE", "NO_MULTILINE") == "YES_MULTILINE"
        self.line_end = arguments.choice(line_end, "UNIX", "WINDOWS", "NOCHANGE")
        self.header = arguments.choice(header, *_HEADERS)
        self.escapes_formulas = arguments.settings.get(FORMULAS_SETTING, "").lower() != "false"


@reads("CSVExcelStorage", java=[PIGGYBANK])
class ExcelLoader(DelimitedLoader):
    def __init__(self, arguments: Arguments) -> None:
        self.options = _Options(arguments)
        super().__init__(arguments.settings, self.options.delimiter, "CSVExcelStorage")
        self.dialect = Dialect(self.options.delimiter)
        self.keeps_lone_cr = self.options.multiline

    def pieces(self, split: Split, size: int) -> Iterator[Piece]:
        for piece in self._whole_records(split, size) if self.options.multiline else super().pieces(split, size):
            if piece.starts_file and self.options.header == "SKIP_INPUT_HEADER":
                end = piece.data.index(b"\n") + 1
                while self.options.multiline and self.dialect.scan(piece.data, end)[0]:
                    end = piece.data.index(b"\n", end) + 1
                header, piece = piece.data[:end], piece._replace(data=piece.data[end:])
                self._note_title(header, piece)
            if piece.data:
                yield piece

    def _whole_records(self, split: Split, size: int) -> Iterator[Piece]:
        if split.start or split.end < split.file.size:
            with open_input(split.file.url) as stream:
                start, end = (self.dialect.record_start(stream, split.file, at) for at in (split.start, split.end))
            split = Split(split.file, start, end)
        for piece in self.dialect.whole_records(super().pieces(split, size)):
            yield piece._replace(data=self.dialect.with_line_feeds(piece.data))

    def parse(self, block: Block, wanted: Wanted) -> Batch:
        if self.options.multiline and b'"' in block.data:
            each = [self.dialect.records(piece.data) for piece in block.pieces]
            records = pl.concat(each)
            runs = [(piece.file, len(own)) for piece, own in zip(block.pieces, each, strict=True)]
        else:
            records = block.lines()
            runs = block.runs(len(records))
        width = len(wanted.declared.fields) if wanted.declared else None
        self.check_delimiter(block, width or 0)
        if not wanted.whole_row and self._all_regular(records, width, wanted):
            frame = self._read_regular(block, wanted)
        else:
            rows = records.to_frame().select(self.dialect.split(pl.first())).to_series()
            rows = rows if width == 1 else rows.zip_with(records != "", pl.Series([[None]], dtype=rows.dtype))
            self._count_losses(block, records, rows.list.len(), width, runs)
            frame = delimited.from_whole_rows(rows, wanted)
        if self.options.escapes_formulas and b"'" in block.data:
            frame = frame.select(
                pl.col(name).list.eval(_unescaped(pl.element()))
                if name == wanted.whole_row
                else _unescaped(pl.col(name))
                for name in frame.columns
            )
        return Batch(frame, runs, block.file_with)

    def _all_regular(self, records: pl.Series, width: int | None, wanted: Wanted) -> bool:
        width = width or len(records.head(1).to_frame().select(self.dialect.split(pl.first())).item())
        if not max(wanted.positions.values()) < width <= _WIDEST_PATTERN:
            return False
        regular = pl.first().str.contains(self.dialect.regular(width)) & (pl.first() != "")
        return bool(records.to_frame().lazy().select(regular.all()).collect().item())

    def _read_regular(self, block: Block, wanted: Wanted) -> pl.DataFrame:
        data, extra = block.for_polars()
        fields = pl.scan_csv(
            data,
            has_header=False,
            separator=self.options.delimiter,
            schema={str(position): pl.String for position in range(max(wanted.positions.values()) + 1)},
            extra_columns="ignore",
            missing_columns="insert",
            truncate_ragged_lines=True,
            empty_string_is_null=False,
        )
        return fields.select(**{name: pl.col(str(at)) for name, at in wanted.positions.items()}).collect().slice(extra)

    def _count_losses(
        self, block: Block, records: pl.Series, widths: pl.Series, width: int | None, runs: list[tuple[InputFile, int]]
    ) -> None:
        def count(marked: pl.Series, what: str, cause: str | None = None) -> None:
            count_lines(records, marked, runs, what, cause)

        unclosed = ~records.str.contains(f"^{self.dialect.record}$")
        count(unclosed, "lines ended inside quotes", "a line break in a field; pass 'YES_MULTILINE'")
        if width:
            other = delimited.likely_delimiter(block.pieces[0], width)
            wrong = f"the delimiter is {other!r}" if other not in (None, self.delimiter) else None
            blank, declared = records == "", f"than the {width} declared fields"
            count(blank & (widths < width), "blank lines became rows of nulls")
            short = ~blank & ~unclosed & (widths < width)
            count(short, f"rows with fewer {declared} were padded with nulls", wrong or "a title or a cut line")
            count(widths > width, f"rows with more {declared} lost the rest", wrong)

    def _note_title(self, header: bytes, piece: Piece) -> None:
        """What was skipped is no header if it has one field, and the next line has several."""
        mark = self.delimiter.encode()
        following = re.search(rb".+", piece.data)
        if (
            following
            and mark in following[0]
            and (mark not in header.rstrip(mark + b"\n") or header.startswith(b"sep="))
        ):
            what, cause = "first lines that were skipped do not look like a header", "a title above the header"
            current_task().lose(what, 1, header.decode(errors="replace").rstrip(), cause, piece.file.url)


@reads("CSVLoader", java=[PIGGYBANK])
def csv_loader(arguments: Arguments) -> ExcelLoader:
    arguments.padded()
    return ExcelLoader(replace(arguments, settings={**arguments.settings, FORMULAS_SETTING: "false"}))


def _is_formula(text: pl.Expr, prefix: str = "") -> pl.Expr:
    return text.str.contains(f"^{prefix}{_FORMULA}") & ~text.str.contains(f"^{prefix}{_NUMBER}")


def _unescaped(text: pl.Expr) -> pl.Expr:
    return pl.when(_is_formula(text, "'")).then(text.str.slice(1)).otherwise(text)


@writes("CSVExcelStorage", java=[PIGGYBANK])
class ExcelStorer(Storer):
    def __init__(self, arguments: Arguments) -> None:
        self.options = _Options(arguments)

    def write(self, batches: Iterable[pl.DataFrame], part: Part) -> None:
        row = part.row
        header = self.options.header == "WRITE_OUTPUT_HEADER"
        with part.open() as file:
            for frame in large_frames(batches):
                if header and frame.height and isinstance(row, TupleType):
                    names = pl.DataFrame([field_names(row)], orient="row")
                    self._write(names, tuple_of([CHARARRAY] * names.width), file)
                    header = False
                self._write(frame, row, file)

    def _write(self, frame: pl.DataFrame, row: RowType, file: IO[bytes]) -> None:
        delimiter, line_end = self.options.delimiter, "\r\n" if self.options.line_end == "WINDOWS" else "\n"
        if isinstance(row, TupleType):
            cells = frame.lazy().select(self._cell(pl.nth(at), of).alias(str(at)) for at, of in enumerate(row.types))
        else:
            text = self._cell(pl.element(), row.item).fill_null("")
            quoted = '"' + text.str.replace_all('"', '""', literal=True) + '"'
            cell = pl.when(text.str.contains_any([delimiter, '"', "\r", "\n"])).then(quoted).otherwise(text)
            cells = frame.lazy().select(pl.first().list.eval(cell).list.join(delimiter))
        cells.collect().write_csv(
            file,
            include_header=False,
            separator=delimiter,
            line_terminator=line_end,
            quote_style="never" if isinstance(row, OpenTuple) else "necessary",
        )

    def _cell(self, value: pl.Expr, of: Type) -> pl.Expr:
        if of in INTEGERS:
            return value
        text = to_text(value, of)
        if self.options.line_end != "NOCHANGE":
            text = text.str.replace_all("\r?\n", "\n" if self.options.line_end == "UNIX" else "\r\n")
        if of is not CHARARRAY and of not in UNTYPED:
            return text
        if self.options.escapes_formulas:
            text = pl.when(_is_formula(text)).then("'" + text).otherwise(text)
        # Polars would put quotes around empty text.
        return pl.when(text != "").then(text)
