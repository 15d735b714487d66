"""What functions and formats must provide, and what they are given."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import IO, TYPE_CHECKING, NamedTuple, Protocol

from pyglet_latin.credentials import masked
from pyglet_latin.plan.expressions import Expr
from pyglet_latin.plan.types import BYTEARRAY, OpenTuple, RowType, TupleType, Type
from pyglet_latin.source import Span
from pyglet_latin.syntax import tree

if TYPE_CHECKING:
    import polars as pl


# Functions


class Named(NamedTuple):
    """A value with the name that a schema would give it."""

    name: str | None
    value: Expr


@dataclass(frozen=True)
class CallSite:
    """A call in a script, with stars and ranges expanded."""

    name: str
    arguments: Sequence[Named]
    span: Span
    options: tuple[str, ...] = ()
    """The constructor's arguments, from DEFINE."""
    open_row: Expr | None = None
    """Set if `*` or an open range met a row of unknown width: all arguments, as one open tuple."""
    settings: Mapping[str, str] = field(default_factory=dict)

    @property
    def values(self) -> list[Expr]:
        return [argument.value for argument in self.arguments]


type Function = Callable[[CallSite], Named]
"""Checks the arguments of a call, and gives the expression that computes it."""


# Formats


class InputFile(NamedTuple):
    url: str
    size: int
    relative: str
    """Its path below what LOAD named."""


class Input(Protocol):
    """What a LOAD names."""

    def files(self) -> Sequence[InputFile]:
        """In path order. An error if the path matches nothing."""

    def side_file(self, name: str) -> bytes | None:
        """A hidden file such as `.pig_schema` from the input's folder, if the input and that file exist."""


class Split(NamedTuple):
    """The records of a file that start at or after byte `start` and before `end`."""

    file: InputFile
    start: int
    end: int


class Layout(NamedTuple):
    row: RowType
    """The rows as `read` gives them, without the tag. Text formats give bytearrays, which the plan casts."""
    schema: TupleType | None = None
    """The schema for a LOAD with no AS clause, if that is not `row` itself."""


class Number(NamedTuple):
    """What a field of text is to be cast to."""

    type: Type
    label: str


@dataclass(frozen=True)
class Wanted:
    """The columns that a loader must give."""

    row: RowType
    positions: Mapping[str, int]
    """The position in the row for each column name. One past the end of an open row gives null."""
    whole_row: str | None = None
    """The name of a column that holds each open row whole."""
    declared: TupleType | None = None
    """The schema that the script applies, without the tag."""
    condition: Expr | None = None
    """Over the wanted columns. Rows for which it is not true may be left out."""
    batch_bytes: int = 30 * 2**20
    """About how much input should go into one batch. From 32 MiB on, malloc would take fresh pages for each."""
    line_blocks: bool = False
    """A row may hold many lines, with line feeds between them. Only for a loader that has a `blank_line`."""
    numbers: Mapping[str, Number] = field(default_factory=dict)
    """The columns to give as numbers. Only for a loader that `reads_numbers`."""

    def columns(self) -> dict[str, Type]:
        row = self.row
        found = {
            name: row.fields[position].type if isinstance(row, TupleType) else row.item
            for name, position in self.positions.items()
        }
        found |= {name: number.type for name, number in self.numbers.items()}
        return found | ({self.whole_row: row} if self.whole_row else {})


class Batch(NamedTuple):
    frame: pl.DataFrame
    runs: Sequence[tuple[InputFile, int]]
    """How many of the rows came from each file, in order."""
    file_with: Callable[[str], InputFile | None] | None = None
    """Finds the file that holds a text, so that a warning can name it."""
    records: int | None = None
    """How many records were read, if not one for each row."""


class BlankLine(Enum):
    NULL = auto()
    EMPTY = auto()


class Tag(Enum):
    """What a loader puts before the fields of each row, by the option that asks for it."""

    FILE = "-tagFile"
    PATH = "-tagPath"
    RELATIVE = "-tagRelative"

    def of(self, file: InputFile) -> str:
        if self is Tag.FILE:
            return file.relative.rpartition("/")[2]
        return masked(file.url) if self is Tag.PATH else file.relative


class Loader(ABC):
    """Reads a format. The engine adds the tag. Instances are pickled and sent to the workers."""

    tag: Tag | None = None
    python: bool = False
    """It runs Python for each row, so it needs processes to use several cores."""
    blank_line: BlankLine | None = None
    """Set if the first field is usually the whole line: what that field is for a blank line."""
    reads_numbers: bool = False

    def layout(self, source: Input, declared: TupleType | None) -> Layout:
        """`declared` is the script's AS clause, without the tag."""
        return Layout(OpenTuple(BYTEARRAY))

    def choose_files(self, files: Sequence[InputFile], wanted: Wanted) -> Sequence[InputFile]:
        """Leaves out the files that cannot meet `wanted.condition`."""
        return files

    def bytes_to_read(self, files: Sequence[InputFile], wanted: Wanted) -> int:
        """Less than the files' size if `wanted.condition` rules out parts of them."""
        return sum(file.size for file in files)

    def can_split(self, file: InputFile) -> bool:
        return False

    @abstractmethod
    def read(self, splits: Sequence[Split], wanted: Wanted) -> Iterator[Batch]:
        """The rows of the splits, in order, in batches of bounded size."""


class Part(Protocol):
    """One part of an output."""

    @property
    def row(self) -> RowType: ...

    def open(self, *, folder: str = "", suffix: str = "", compress: bool = True) -> AbstractContextManager[IO[bytes]]:
        """The part's file, in a subfolder of the output if one is given."""


class Storer(ABC):
    """Writes a format. Instances are pickled and sent to the workers."""

    overwrite: bool = False

    def check(self, row: RowType) -> None:  # noqa: B027
        """Refuses, before the job starts, rows that the format cannot hold."""

    @abstractmethod
    def write(self, batches: Iterable[pl.DataFrame], part: Part) -> None:
        """A batch has a column for each field of `part.row` or, if that is open, one column of whole rows."""

    def side_files(self, row: RowType) -> Mapping[str, bytes]:
        """Hidden files to put beside the parts, by name."""
        return {}


class Pipe(Protocol):
    """The command of a STREAM."""

    def run(self, batches: Iterator[pl.Series], row: RowType) -> Iterator[pl.Series]:
        """Takes a partition's tuples, and gives open tuples of bytearrays."""


class Catalog(Protocol):
    """Where the analyzer looks names up."""

    def function(self, name: str) -> Function: ...

    def input(self, load: tree.Load) -> tuple[Loader, Input]: ...

    def pipe(self, command: tree.StreamCommand | tree.Name) -> Pipe: ...

    def notice(self, message: str) -> None: ...
