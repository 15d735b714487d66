"""What runs inside a task: batches of rows pass through steps, and are gathered into a partition."""

from collections.abc import Buffer, Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pickle import PickleBuffer
from typing import Any, NamedTuple, SupportsIndex

import polars as pl
from dask.sizeof import sizeof

from pyglet_latin.engine.collecting import Batches, collect, collect_in_pieces
from pyglet_latin.engine.spool import Spool, from_bytes, to_bytes
from pyglet_latin.errors import PigError, located
from pyglet_latin.plan.operators import Origin
from pyglet_latin.values.task import Counters, Task, current_task

_VIEW_BYTES = 16


class Spooled(NamedTuple):
    """Rows of a partition that lie in the spool."""

    spool: Spool
    name: str
    rows: int
    size: int

    def read(self) -> Partition:
        return Partition([self.spool.read(self.name)])


class Partition(list[pl.DataFrame]):
    """A partition of a bag: at least one frame, here or in the spool, and the counters of the task that made it."""

    def __init__(self, frames: Iterable[pl.DataFrame] = ()) -> None:
        super().__init__(frames)
        self.counters = Counters()
        self.spooled: list[Spooled] = []

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        """Dask sends and spills such buffers as they are, where it would copy and search a pickled frame."""
        wrap = PickleBuffer if int(protocol) >= 5 else bytes
        return _unpickled, tuple(wrap(to_bytes(frame)) for frame in self), vars(self)

    @property
    def rows(self) -> int:
        return sum(frame.height for frame in self)

    def frames(self) -> Iterator[pl.DataFrame]:
        return chain(self, *(map(each.spool.read, [each.name]) for each in self.spooled))

    def joined(self) -> pl.DataFrame:
        return pl.concat(self.frames())


def _unpickled(*buffers: Buffer) -> Partition:
    return Partition(map(from_bytes, buffers))


class Summary(NamedTuple):
    rows: int
    size: int
    counters: Counters
    spooled: Sequence[Spooled] = ()


class Step(NamedTuple):
    """Maps one batch to another. If it has a `side`, it also gets the result of the task with that key."""

    origin: Origin
    function: Callable[..., pl.LazyFrame]
    side: tuple[str, int] | None = None


def frame_size(frame: pl.DataFrame) -> int:
    """Polars leaves out the views that point to its strings."""

    def views(values: pl.Series) -> int:
        if values.dtype == pl.Map:
            return views(values.map.entries())
        if values.dtype == pl.List:
            return views(values.explode(keep_nulls=False))
        if values.dtype == pl.Struct:
            return sum(map(views, values.struct.unnest()))
        return len(values) if values.dtype in (pl.String, pl.Binary) else 0

    return int(frame.estimated_size()) + _VIEW_BYTES * sum(map(views, frame))


def summarize(partition: Partition) -> Summary:
    return Summary(partition.rows, partition_size(partition), partition.counters, partition.spooled)


def partition_size(partition: Partition) -> int:
    return sum(map(frame_size, partition))


sizeof.register(pl.DataFrame, frame_size)
sizeof.register(Partition, partition_size)


def in_bundles(frames: Iterable[pl.DataFrame], limit: int) -> Iterator[pl.DataFrame]:
    """The frames, joined into some that are just over `limit` bytes, and a last one. It never reads ahead."""
    bundle: list[pl.DataFrame] = []
    size = 0
    for frame in frames:
        bundle.append(frame)
        size += frame_size(frame)
        if size > limit:
            yield pl.concat(bundle)
            bundle, size = [], 0
    if bundle:
        yield pl.concat(bundle)


def bundled(limit: int, batches: Batches) -> Batches:
    """Reading is fastest in small batches, and joining in large ones."""
    return (frame.lazy() for frame in in_bundles(collect_in_pieces(batches), limit))


def gather(batches: Batches) -> Partition:
    return Partition(map(collect, batches))


def gather_within(spool: Spool, limit: int, batches: Batches) -> Partition:
    """Rows beyond the limit send all to the spool, so that the pieces stay whole if this task is run again."""
    partition = Partition()
    for bundle in in_bundles(collect_in_pieces(batches), limit):
        size = frame_size(bundle)
        if size <= limit and not partition.spooled:
            partition.append(bundle)
        else:
            # Each piece becomes a partition, and a bundle is as large as one can be.
            for half in bundle.iter_slices(bundle.height // 2 + 1) if size > limit else [bundle]:
                partition.spooled.append(Spooled(spool, spool.write(half), half.height, frame_size(half)))
            del half
        del bundle
    return partition


def one_batch(*parts: Partition | pl.DataFrame) -> Batches:
    yield pl.concat([part.joined() if isinstance(part, Partition) else part for part in parts]).lazy()


def each_frame(partition: Partition) -> Batches:
    return (frame.lazy() for frame in partition.frames())


def through_steps(batches: Batches, steps: Sequence[Step], *sides: Any) -> Batches:
    task = current_task()
    for task.batch_number, batch in enumerate(batches):
        remaining = iter(sides)
        for origin, function, side in steps:
            with task.at(origin.span):
                batch = function(batch, next(remaining)) if side else function(batch)
        yield batch


def run_task(
    settings: Mapping[str, str], seed: int, origin: Origin, finish: Callable[[Batches], Partition], batches: Batches
) -> Partition:
    task = Task(settings, seed)
    with located(origin.span):
        try:
            with task.active(), task.timed(origin.label):
                partition = finish(batches)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
            raise PigError(f"{origin.label} failed: {str(error).partition('\n')[0]}") from error
    partition.counters = task.counters
    return partition
