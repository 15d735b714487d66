"""The start of a flow: files cut and packed into tasks, or rows from Python."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import ceil
from typing import Any

import polars as pl

from pyglet_latin.engine.collecting import Batches
from pyglet_latin.engine.flow import Flow, call, references
from pyglet_latin.engine.job import Job
from pyglet_latin.engine.partitions import Partition, frame_size, one_batch
from pyglet_latin.engine.runners import MEGABYTE
from pyglet_latin.errors import located
from pyglet_latin.plan.expressions import Column
from pyglet_latin.plan.interfaces import Batch, InputFile, Loader, Split, Wanted
from pyglet_latin.plan.operators import Given, Origin, Scan
from pyglet_latin.values.dtypes import dtype, empty_frame
from pyglet_latin.values.python import from_python
from pyglet_latin.values.task import current_task


def scan(job: Job, operator: Scan, origin: Origin) -> Flow:
    skipping = sum(file.size for file in operator.files) / max(operator.size, 1)
    tasks = _packed(operator.loader, operator.files, ceil(job.scan_bytes(operator.size) * skipping)) or [[]]
    wanted = replace(operator.wanted, batch_bytes=min(operator.wanted.batch_bytes, max(job.task_bytes // 2, MEGABYTE)))
    numbers = {tag: number for number, tag in enumerate(operator.tags)}

    def reading(splits: list[Split]) -> _Reading:
        kind = operator.loader.tag if operator.tag else None
        tags = [numbers.get(tag := kind.of(each.file), tag) for each in splits] if kind else []
        plain = [(*file, start, end) for file, start, end in splits]
        return _Reading(operator.loader, wanted, plain, operator.tag, tags, origin)

    return Flow.of((call(reading(each).batches) for each in tasks), [], operator.size)


def _packed(loader: Loader, files: Iterable[InputFile], task_bytes: int) -> list[list[Split]]:
    """Tasks of about `task_bytes`, which keep the order of the files."""
    tasks: list[list[Split]] = []
    filled = 0
    for file in files:
        pieces = ceil(file.size / task_bytes) if file.size > task_bytes and loader.can_split(file) else 1
        for piece in range(pieces):
            split = Split(file, file.size * piece // pieces, file.size * (piece + 1) // pieces)
            size = split.end - split.start
            if not tasks or filled + size // 2 > task_bytes:
                # What one task lacks of its share the next makes up, so that no small task is left at the end.
                filled = min(filled - task_bytes, task_bytes // 2) if tasks else 0
                tasks.append([])
            tasks[-1].append(split)
            filled += size
    return tasks


@dataclass(frozen=True)
class _Reading:
    """The input of one task."""

    loader: Loader
    wanted: Wanted
    splits: list[tuple[str, int, str, int, int]]
    """Plain tuples pickle several times as fast."""
    tag: Column | None
    tags: Sequence[str | int]
    """One for each split, or none."""
    origin: Origin

    def batches(self) -> Batches:
        task, label = current_task(), self.origin.label
        task.batch = None
        splits = [Split(InputFile(url, size, relative), start, end) for url, size, relative, start, end in self.splits]
        tags = {split.file: tag for split, tag in zip(splits, self.tags, strict=False)}
        with located(self.origin.span):
            for batch in self.loader.read(splits, self.wanted) if splits else ():
                task.batch = batch
                task.counters.add_total(label, "rows read", batch.records or batch.frame.height)
                yield self._tagged(batch, tags)
        size = sum(split.end - split.start for split in splits)
        task.counters.add_total(label, "bytes read", size - task.unread_bytes)
        if task.batch is None:
            yield self._tagged(Batch(empty_frame(self.wanted.columns()), []), tags)

    def _tagged(self, batch: Batch, known: Mapping[InputFile, str | int]) -> pl.LazyFrame:
        if self.tag is None:
            return batch.frame.lazy()
        tags = pl.Series(self.tag.name, [known[file] for file, _ in batch.runs], dtype(self.tag.type))
        if len(tags) == 1:
            return batch.frame.lazy().with_columns(pl.lit(tags).first())
        if len(tags) == batch.frame.height and all(rows == 1 for _, rows in batch.runs):
            return batch.frame.lazy().with_columns(tags)
        lengths = pl.Series([rows for _, rows in batch.runs], dtype=pl.UInt32)
        return batch.frame.lazy().with_columns(tags.repeat_by(lengths).explode())


def given(job: Job, operator: Given) -> Flow:
    rows = operator.rows
    if not isinstance(rows, pl.Series):
        sources = (call(_from_tuples, operator.row, each) for each in references(rows))
        return Flow.of(sources, [rows], rows.npartitions * job.task_bytes // 4)
    frame = rows.to_frame(operator.row.name)
    size = frame_size(frame)
    step = max(ceil(frame.height * job.scan_bytes(size) / max(size, 1)), 1)
    # Pickled by itself, a slice would take along the texts of the whole frame.
    slices = (Partition([frame.slice(start, step)]) for start in range(0, max(frame.height, 1), step))
    return Flow.of((call(one_batch, each) for each in slices), [], size)


def _from_tuples(row: Column, tuples: Iterable[Any]) -> Batches:
    yield rows_from_python(list(tuples), row).to_frame(row.name).lazy()


def rows_from_python(rows: Sequence[Any], row: Column) -> pl.Series:
    """A row that is no tuple is taken as its only field."""
    return from_python([each if isinstance(each, tuple | list) else (each,) for each in rows], row.type)
