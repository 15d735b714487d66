"""What the formats that carry their own schema have in common."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import polars as pl

from pyglet_latin.errors import PigError, shorten
from pyglet_latin.plan.interfaces import Batch, Input, InputFile, Loader, Split, Wanted
from pyglet_latin.plan.types import RowType, TupleType, Type
from pyglet_latin.storage.batching import batches_of, losses_in
from pyglet_latin.storage.compression import is_splittable
from pyglet_latin.storage.type_json import row_from_json, row_to_json
from pyglet_latin.values.dtypes import dtype
from pyglet_latin.values.foreign import field_names, import_as
from pyglet_latin.values.task import current_task

_SCHEMA_FILE = ".pyglet_schema"


class TableLoader(Loader):
    """Whatever a library raises over a file becomes an error that names the file."""

    format: str

    @abstractmethod
    def row_in(self, file: InputFile) -> RowType: ...

    @abstractmethod
    def frames(self, split: Split, wanted: Wanted) -> Iterator[pl.DataFrame]: ...

    def can_split(self, file: InputFile) -> bool:
        return is_splittable(file.url)

    def first_row(self, source: Input) -> RowType:
        """From the first file that can be read. A filter may leave the others out; if not, they fail in their turn."""
        failures = []
        for file in source.files():
            try:
                with self.reading(file):
                    return self.row_in(file)
            except PigError as error:
                failures.append(error)
        raise failures[0] if failures else PigError(f"the input has no {self.format} file to take the schema from")

    def read(self, splits: Sequence[Split], wanted: Wanted) -> Iterator[Batch]:
        def following(own: Iterator[pl.DataFrame], file: InputFile) -> pl.DataFrame | None:
            with self.reading(file), losses_in([file]):
                return next(own, None)

        def frames() -> Iterator[tuple[InputFile, pl.DataFrame]]:
            for split in splits:
                own = self.frames(split, wanted)
                while (frame := following(own, split.file)) is not None:
                    yield split.file, frame

        return batches_of(frames(), wanted.batch_bytes)

    @contextmanager
    def reading(self, file: InputFile) -> Iterator[None]:
        try:
            yield
        except PigError:
            raise
        except (Exception, pl.exceptions.PanicException) as error:
            reason = shorten(str(error).partition("\n")[0] or type(error).__name__, 200)
            raise PigError(f"{file.url} cannot be read as {self.format}: {reason}") from error


def owns(split: Split, index: int, count: int) -> bool:
    """Whether one of a file's row groups or stripes belongs to the split. Each has an equal share of the bytes."""
    return split.start <= split.file.size * index // count < split.end


def schema_file(row: RowType) -> dict[str, bytes]:
    """For the types that a format cannot express, and for learning the schema without opening any data."""
    return {_SCHEMA_FILE: row_to_json(row).encode()}


def saved_row(source: Input) -> RowType | None:
    try:
        return row_from_json(saved) if (saved := source.side_file(_SCHEMA_FILE)) else None
    except (ValueError, TypeError) as error:
        raise PigError(f"{_SCHEMA_FILE} does not hold a schema: {error}") from None


def stored_names(wanted: Wanted) -> dict[str, str]:
    """What the files call each wanted column."""
    assert isinstance(wanted.row, TupleType)
    names = field_names(wanted.row)
    return {column: names[position] for column, position in wanted.positions.items()}


def conformed(frame: pl.DataFrame, wanted: Wanted, file: InputFile) -> pl.DataFrame:
    """The wanted columns of a frame that has a file's own names and types. Those that it lacks are null."""
    places, types = {name: at for at, name in enumerate(frame.columns)}, wanted.columns()
    columns: dict[str, pl.Expr | pl.Series] = {}
    for column, name in stored_names(wanted).items():
        if name in places:
            stored = pl.nth(places[name])
            imported = import_as(stored, frame.dtypes[places[name]], types[column], name)
            columns[column] = frame.to_series(places[name]) if imported is stored else imported
        else:
            columns[column] = pl.repeat(None, frame.height, dtype=dtype(types[column]))
            count_absent(name, frame.height, file)
    # Even a query that changes nothing would wait its turn behind those of other tasks.
    return (
        pl.DataFrame(columns)
        if all(isinstance(each, pl.Series) for each in columns.values())
        else frame.select(**columns)
    )


def count_absent(name: str, rows: int, file: InputFile) -> None:
    current_task().lose(f"values of {name} became null", rows, name, "the file has no such field", file.url)


def with_schema(row: Type, format_name: str) -> TupleType:
    """The row of a storer that needs a schema, with distinct names."""
    if not isinstance(row, TupleType):
        raise PigError(f"{format_name} needs a schema", hint="name the fields with AS, in the LOAD or in a FOREACH")
    for name, uses in Counter(field_names(row)).items():
        if uses > 1:
            raise PigError(f"{format_name} cannot hold two fields named {name}", hint="rename one of them with AS")
    return row
