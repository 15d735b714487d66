"""Parquet, with nested types and Hive's folders such as `year=2026`."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

import polars as pl

from pyglet_latin.errors import PigError, nearest
from pyglet_latin.plan.interfaces import Input, InputFile, Layout, Part, Split, Storer, Wanted
from pyglet_latin.plan.schemas import Names, schema_from_text
from pyglet_latin.plan.types import CHARARRAY, INT, LONG, TAGGED, UNTYPED, Atom, Field, RowType, TupleType
from pyglet_latin.storage.batching import gathered, large_frames
from pyglet_latin.storage.declaration import Arguments, reads, writes
from pyglet_latin.storage.folders import by_folder, hive_folder, hive_values
from pyglet_latin.storage.pruning import Bounds, exactly, may_hold
from pyglet_latin.storage.row_groups import open_parquet
from pyglet_latin.storage.tables import TableLoader, conformed, saved_row, schema_file, stored_names, with_schema
from pyglet_latin.storage.type_json import row_from_json, row_to_json
from pyglet_latin.values.foreign import export_frame, field_names, import_row
from pyglet_latin.values.numbers import BOUNDS
from pyglet_latin.values.printing import to_text
from pyglet_latin.values.task import current_task

_JAVA = ("org.apache.parquet.pig", "parquet.pig")
_SCHEMA_KEY = "pyglet.schema"
_WORTH_MEASURING_BYTES = 2**25
_MOST_MEASURED_FILES = 64
"""The client reads their footers one after another."""
_CODECS = ("zstd", "snappy", "gzip", "lz4", "brotli", "uncompressed")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


@reads("ParquetLoader", java=_JAVA)
class ParquetLoader(TableLoader):
    format = "Parquet"

    def __init__(self, arguments: Arguments) -> None:
        [schema] = arguments.padded("")
        self._requested = schema_from_text(schema) if schema.strip() else None

    def layout(self, source: Input, declared: TupleType | None) -> Layout:
        if self._requested:
            return Layout(TupleType(tuple(map(_keeping_bytes, self._requested.fields))))
        row = with_schema(saved_row(source) or self.first_row(source), self.format)
        fields = [*row.fields, *_folder_fields(source.files(), field_names(row))]
        # Reading straight into the declared types lets a filter reach the loader.
        for at, (field, wish) in enumerate(zip(fields, declared.types if declared else (), strict=False)):
            if isinstance(field.type, Atom) and isinstance(wish, Atom) and wish not in UNTYPED:
                fields[at] = replace(field, type=wish)
        return Layout(TupleType(tuple(fields)))

    def row_in(self, file: InputFile) -> RowType:
        with open_parquet(file) as groups:
            row, saved = import_row(groups.schema), (groups.footer.metadata or {}).get(_SCHEMA_KEY.encode())
        if saved:
            # Another program may have changed the columns and kept our note.
            noted = with_schema(row_from_json(saved), self.format)
            if [name for name in field_names(noted) if name not in hive_values(file.url)] == field_names(row):
                return noted
        return row

    def choose_files(self, files: Sequence[InputFile], wanted: Wanted) -> Sequence[InputFile]:
        folders = groupby(files, lambda file: file.relative.rpartition("/")[0])
        groups = (list(own) for _, own in folders)
        return [file for own in groups if may_hold(wanted.condition, _folder_bounds(own[0], wanted)) for file in own]

    def bytes_to_read(self, files: Sequence[InputFile], wanted: Wanted) -> int:
        total = sum(file.size for file in files)
        if wanted.condition is None or total < _WORTH_MEASURING_BYTES or len(files) > _MOST_MEASURED_FILES:
            return total
        for file in files:
            with self.reading(file), open_parquet(file) as groups:
                total -= groups.chosen(Split(file, 0, file.size), wanted, _folder_bounds(file, wanted))[1]
        return total

    def frames(self, split: Split, wanted: Wanted) -> Iterator[pl.DataFrame]:
        names = list(dict.fromkeys(stored_names(wanted).values()))
        with open_parquet(split.file) as groups:
            # Folders above what LOAD named give only what the file lacks.
            above = {name: text for name, text in hive_values(split.file.url).items() if name not in groups.schema}
            folders = above | hive_values(split.file.relative)
            constants = [pl.lit(folders[name], pl.String).alias(name) for name in names if name in folders]
            chosen, unread = groups.chosen(split, wanted, _folder_bounds(split.file, wanted))
            current_task().unread_bytes += unread
            stored = [name for name in names if name in groups.schema and name not in folders]
            for frame in groups.frames(chosen, stored, wanted.batch_bytes):
                yield conformed(frame.with_columns(constants) if constants else frame, wanted, split.file)


def _keeping_bytes(field: Field) -> Field:
    return replace(field, type=TAGGED) if field.type in UNTYPED else field


def _folder_fields(files: Sequence[InputFile], known: Sequence[str]) -> Iterator[Field]:
    """A field is a number only if every folder spells it as one: `007` stays text."""
    found: dict[str, set[str | None]] = {}
    for file in files:
        for name, text in hive_values(file.relative).items():
            if name not in known:
                found.setdefault(name, set()).add(text)
    for name, texts in found.items():
        values = [text for text in texts if text is not None]
        if values and all(map(_WHOLE_NUMBER.fullmatch, values)):
            yield Field(name, INT if max(abs(int(text)) for text in values) <= BOUNDS[INT][1] else LONG)
        else:
            yield Field(name, CHARARRAY)


def _folder_bounds(file: InputFile, wanted: Wanted) -> dict[str, Bounds]:
    folders = hive_values(file.relative)
    if not folders or wanted.condition is None:
        return {}
    types = wanted.columns()
    return {
        column: bounds
        for column, name in stored_names(wanted).items()
        if name in folders and (bounds := exactly(folders[name], types[column]))
    }


@writes("ParquetStorer", java=_JAVA)
class ParquetStorer(Storer):
    def __init__(self, arguments: Arguments) -> None:
        options = arguments.options(*arguments.values, valued=("partitionBy", "rowGroupSize", "compression"))
        codec = options.get("compression") or arguments.settings.get("parquet.compression", _CODECS[0])
        self._compression: Any = arguments.choice(codec, *_CODECS)
        self._keys = options["partitionBy"].split(",") if "partitionBy" in options else []
        size = options.get("rowGroupSize")
        if size is not None and not re.fullmatch(r"[1-9][0-9]{0,8}", size):
            raise PigError(f"-rowGroupSize takes a number of rows, not {size}")
        self._group_rows = int(size) if size else None

    def check(self, row: RowType) -> None:
        self._key_positions(with_schema(row, "Parquet"))

    def _key_positions(self, row: TupleType) -> list[int]:
        names, positions = field_names(row), []
        for key in self._keys:
            at = Names(names).find(key)
            if at is None:
                raise PigError(f"there is no field {key} to partition by", hint=nearest(key, names))
            if not isinstance(row.types[at], Atom):
                raise PigError(f"cannot partition by {key}, which is {row.types[at]}")
            positions.append(at)
        if len(set(positions)) == len(names):
            raise PigError("cannot partition by every field: the files need one")
        return list(dict.fromkeys(positions))

    def side_files(self, row: RowType) -> Mapping[str, bytes]:
        return schema_file(row) if self._keys else {}

    def write(self, batches: Iterable[pl.DataFrame], part: Part) -> None:
        row = with_schema(part.row, "Parquet")
        for folder, rows in self._tables(batches, row):
            with part.open(folder=folder, suffix=".parquet", compress=False) as file:
                rows.sink_parquet(
                    file,
                    compression=self._compression,
                    row_group_size=self._group_rows,
                    metadata={_SCHEMA_KEY: row_to_json(row)},
                )

    def _tables(self, batches: Iterable[pl.DataFrame], row: TupleType) -> Iterator[tuple[str, pl.LazyFrame]]:
        names, keys = field_names(row), self._key_positions(row)
        if not keys:
            return gathered(("", export_frame(frame, row)) for frame in large_frames(batches))
        key_names = [names[at] for at in keys]
        return by_folder(
            batches,
            [to_text(pl.nth(at), row.types[at]) for at in keys],
            lambda values: "/".join(map(hive_folder, key_names, values, strict=True)),
            lambda frame: export_frame(frame, row).drop(key_names),
        )
