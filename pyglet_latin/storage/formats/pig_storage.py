"""PigStorage: a row on each line, with a delimiter between its fields."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import pairwise

import polars as pl

from pyglet_latin.errors import PigError, nearest
from pyglet_latin.plan.interfaces import Batch, BlankLine, Input, Layout, Part, Storer, Tag, Wanted
from pyglet_latin.plan.types import BYTEARRAY, OpenTuple, RowType, TupleType
from pyglet_latin.storage import delimited
from pyglet_latin.storage.absent_delimiter import DelimitedLoader
from pyglet_latin.storage.declaration import Arguments, reads, writes
from pyglet_latin.storage.lines import Block
from pyglet_latin.storage.pig_schema import SCHEMA_FILE, schema_from_json, schema_to_json

_HEADER_FILE = ".pig_header"
# A loader's tag is taken out before it gets here. A storer ignores it, so that one DEFINE can serve both.
_OPTIONS = ("-schema", "-noschema", "-overwrite", "-tagsource", *(tag.value for tag in Tag))


@dataclass(frozen=True)
class _Options:
    delimiter: str
    schema: bool
    no_schema: bool
    overwrite: bool


def _options(arguments: Arguments) -> _Options:
    delimiter, written = arguments.padded("\t", "")
    known = [each.lower() for each in _OPTIONS]
    if not written and delimiter.lower().startswith(tuple(known)):
        delimiter, written = "\t", delimiter
    words = written.lower().replace("--", "-").replace("=", " ").split()
    pairs = list(pairwise(["", *words]))
    for before, word in pairs:
        if word not in known and not (before == "-overwrite" and word in ("true", "false")):
            hint = nearest(word, _OPTIONS) or f"its options are {', '.join(_OPTIONS)}"
            raise PigError(f"{arguments.name} has no option {word}", hint=hint)
    overwrite = "-overwrite" in words and ("-overwrite", "false") not in pairs
    return _Options(delimited.parse_delimiter(delimiter), "-schema" in words, "-noschema" in words, overwrite)


@reads("PigStorage")
class PigLoader(DelimitedLoader):
    blank_line = BlankLine.NULL
    reads_numbers = True

    def __init__(self, arguments: Arguments) -> None:
        self._options = _options(arguments)
        super().__init__(arguments.settings, self._options.delimiter, "PigStorage")

    def layout(self, source: Input, declared: TupleType | None) -> Layout:
        stored = None if self._options.no_schema else source.side_file(SCHEMA_FILE)
        if stored is None and self._options.schema and not self._options.no_schema and not declared:
            source.files()
            raise PigError(
                f"'-schema' asks for a {SCHEMA_FILE}, but the input has none", hint="give the fields with AS"
            )
        try:
            return Layout(OpenTuple(BYTEARRAY), None if stored is None else schema_from_json(stored))
        except PigError as error:
            raise PigError(error.reason, hint="the option '-noschema' ignores that file") from None

    def parse(self, block: Block, wanted: Wanted) -> Batch:
        width = len(wanted.declared.fields) if wanted.declared else 0
        mark = self.delimiter.encode()
        if wanted.line_blocks and width <= 1 and not any(mark in piece.data for piece in block.pieces):
            return block.joined_lines(wanted)
        self.check_delimiter(block, width)
        return block.batch(delimited.read_fields(block, self.delimiter, wanted, width))


@writes("PigStorage")
class PigStorer(Storer):
    def __init__(self, arguments: Arguments) -> None:
        self._options = _options(arguments)
        self.delimiter = self._options.delimiter
        self.overwrite = self._options.overwrite

    def write(self, batches: Iterable[pl.DataFrame], part: Part) -> None:
        with part.open() as file:
            for frame in batches:
                delimited.write_fields(frame, part.row, self.delimiter, file)

    def side_files(self, row: RowType) -> Mapping[str, bytes]:
        if not self._options.schema or not isinstance(row, TupleType):
            return {}
        names = (field.name or f"${position}" for position, field in enumerate(row.fields))
        return {SCHEMA_FILE: schema_to_json(row), _HEADER_FILE: f"{self.delimiter.join(names)}\n".encode()}
