"""ORDER, LIMIT and RANK."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import polars as pl

from pyglet_latin.engine.collecting import Batches, collect, collect_in_pieces
from pyglet_latin.engine.expressions import with_values
from pyglet_latin.engine.flow import Flow, call, make_bag, references
from pyglet_latin.engine.job import Job, Stage
from pyglet_latin.engine.partitions import Partition
from pyglet_latin.engine.ranges import Ranges, Ties
from pyglet_latin.engine.shuffle import shuffle
from pyglet_latin.engine.sorting import sorted_plainly, sorted_rows
from pyglet_latin.plan.expressions import Column, Constant, Expr
from pyglet_latin.plan.operators import Limit, Origin, Rank, Sort
from pyglet_latin.values.keys import is_own_key, key, ordered_bytes

_TIES = "#ties"


def sort(job: Job, operator: Sort, flow: Flow, columns: Sequence[str], origin: Origin) -> Flow:
    # A key that comes a second time decides nothing.
    directions = dict(reversed(list(zip(operator.keys, operator.descending, strict=True))))
    keys = {
        each.name if isinstance(each, Column) and is_own_key(each.type) else f"#key{position}": each
        for position, each in enumerate(dict.fromkeys(operator.keys))
    }
    ranges = Ranges(tuple(keys), Ties.IN_ORDER, tuple(directions[each] for each in keys.values()))
    flow = flow.then(origin, partial(_with_keys, keys))
    if operator.limit is not None:
        flow = flow.then(origin, partial(_sorted, ranges, operator.limit, None))
    [shuffled] = shuffle(job, [job.stage(flow, origin)], ranges, origin)
    return shuffled.then(origin, partial(_sorted, ranges, operator.limit, columns))


def _with_keys(keys: dict[str, Expr], frame: pl.LazyFrame) -> pl.LazyFrame:
    return with_values(frame, keys).with_columns(**{name: key(pl.col(name), each.type) for name, each in keys.items()})


def _sorted(ranges: Ranges, limit: int | None, columns: Sequence[str] | None, frame: pl.LazyFrame) -> pl.LazyFrame:
    if limit is None:
        frame = sorted_rows(collect(frame), ranges.keys, ranges.descending)
    else:
        frame = sorted_plainly(frame, ranges.keys, ranges.descending).head(min(limit, 2**32 - 1))
    return frame if columns is None else frame.select(*columns)


def limit(job: Job, operator: Limit, flow: Flow, origin: Origin) -> Flow:
    flow = flow.wrapped(partial(_leading, operator.count))
    if job.runner and not flow.pinned and isinstance(operator.count, Constant):
        stages = _enough(job, flow, int(operator.count.text or 0), origin)
    else:
        stages = [job.stage(flow, origin)]
    return _with_places(stages, partial(_cut, operator.count), origin)


def _enough(job: Job, flow: Flow, rows: int, origin: Origin) -> list[Stage]:
    """Runs ever more partitions at a time, until they have given enough rows."""
    stages: list[Stage] = []
    done = 0
    while not stages or (done < len(flow.parts) and sum(stage.rows for stage in stages) < rows):
        parts = flow.parts[done : done * 4 + 1]
        stages.append(job.stage(replace(flow, parts=parts), origin, first_seed=done))
        done += len(parts)
    return stages


def _count(count: Expr, frame: pl.DataFrame) -> int:
    found = collect(with_values(frame.head(1).lazy(), {"#count": count}, ()))
    return max(found.item() or 0, 0) if found.height else 0


def _leading(count: Expr, batches: Batches) -> Batches:
    seen = 0
    for frame in collect_in_pieces(batches):
        wanted = _count(count, frame) - seen
        yield frame.head(max(wanted, 0)).lazy()
        seen += frame.height
        if frame.height >= wanted and frame.height:
            return


def _cut(count: Expr, frame: pl.DataFrame, place: _Place) -> pl.LazyFrame:
    return frame.head(max(_count(count, frame) - place.rows, 0)).lazy()


def rank(job: Job, operator: Rank, flow: Flow, origin: Origin) -> Flow:
    if operator.keys:
        flow = flow.then(origin, partial(_with_ties, operator.keys))
    return _with_places([job.stage(flow, origin)], partial(_ranked, operator), origin)


def _with_ties(keys: Sequence[Expr], frame: pl.LazyFrame) -> pl.LazyFrame:
    named = {f"#key{position}": each for position, each in enumerate(keys)}
    return _with_keys(named, frame).with_columns(ordered_bytes(list(named)).alias(_TIES)).drop(*named)


def _ranked(operator: Rank, frame: pl.DataFrame, place: _Place) -> pl.LazyFrame:
    number = pl.int_range(pl.len(), dtype=pl.Int64) + place.rows + 1
    if not operator.keys:
        return frame.lazy().with_columns(number.alias(operator.rank))
    starts_run = pl.col(_TIES) != pl.col(_TIES).shift().fill_null(pl.lit(place.last_key, pl.Binary))
    if operator.dense:
        ranks = starts_run.cum_sum().cast(pl.Int64) + place.runs
    else:
        ranks = pl.when(starts_run).then(number).forward_fill().fill_null(place.last_run_start + 1)
    return frame.lazy().with_columns(ranks.alias(operator.rank)).drop(_TIES)


class _Place(NamedTuple):
    """What a stretch of rows holds. A run is a stretch of rows that tie."""

    rows: int = 0
    runs: int = 0
    last_run_start: int = 0
    first_key: bytes = b""
    last_key: bytes = b""

    def followed_by(self, other: _Place) -> _Place:
        if not other.rows:
            return self
        continues = self.last_key == other.first_key
        start = self.last_run_start if continues and other.runs == 1 else self.rows + other.last_run_start
        return _Place(self.rows + other.rows, self.runs + other.runs - continues, start, self.first_key, other.last_key)


def _with_places(stages: Sequence[Stage], function: partial[pl.LazyFrame], origin: Origin) -> Flow:
    """Gives the function each partition, and what all the partitions before it hold."""
    bags = [stage.bag for stage in stages]
    partitions = [each for bag in bags for each in references(bag)]
    stretches = make_bag(f"{origin.label} count", (call(_stretch, each) for each in partitions), bags)
    places = make_bag(f"{origin.label} offsets", [call(_places, *references(stretches))], [stretches])
    sources = (call(_placed, function, each, index, *references(places)) for index, each in enumerate(partitions))
    return Flow.of(sources, [*bags, places], sum(stage.size for stage in stages))


def _stretch(partition: Partition) -> _Place:
    frame = partition.joined()
    if not frame.height or _TIES not in frame.columns:
        return _Place(frame.height)
    keys = frame[_TIES]
    runs = keys.rle().struct.field("len")
    return _Place(len(keys), len(runs), len(keys) - runs[-1], keys[0], keys[-1])


def _places(*stretches: _Place) -> list[_Place]:
    return list(accumulate(stretches, _Place.followed_by, initial=_Place()))


def _placed(function: partial[pl.LazyFrame], partition: Partition, index: int, places: list[_Place]) -> Batches:
    yield function(partition.joined(), places[index])
