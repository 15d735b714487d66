"""JOIN and CROSS. A side that turns out small goes whole to each partition of the other; else both are shuffled."""

from collections.abc import Sequence
from functools import partial

import polars as pl
from dask.bag import Bag
from polars._typing import JoinBuildSide, MaintainOrderJoin

from pyglet_latin.engine.expressions import with_values
from pyglet_latin.engine.fingerprints import join_keys
from pyglet_latin.engine.flow import Flow, call, make_bag, references
from pyglet_latin.engine.grouping import zipped
from pyglet_latin.engine.job import Job, Stage
from pyglet_latin.engine.partitions import Partition, bundled
from pyglet_latin.engine.ranges import COPY, Ranges, Ties
from pyglet_latin.engine.shuffle import shuffle
from pyglet_latin.plan.expressions import Expr
from pyglet_latin.plan.operators import Join, Origin
from pyglet_latin.values.keys import key

_MAY_GO_WHOLE = {"inner": (1, 0), "left": (1,), "right": (0,), "full": (), "anti": (1,)}


def join(job: Job, operator: Join, inputs: Sequence[Flow], columns: Sequence[str], origin: Origin) -> Flow:
    names = tuple(f"#key{position}" for position in range(len(operator.left_keys)))
    flows = [
        flow.then(origin, partial(_keyed, names, keys))
        for flow, keys in zip(inputs, (operator.left_keys, operator.right_keys), strict=True)
    ]
    if operator.kind == "anti" and job.processes > 1:
        flows[1] = flows[1].then(origin, partial(_only_keys, names))
    with_whole = {side: partial(_with_whole_side, operator, names, columns, side) for side in (0, 1)}
    stages: dict[int, Stage] = {}
    for side in (
        (1,) if operator.replicated else sorted(_MAY_GO_WHOLE[operator.kind], key=lambda side: flows[side].size)
    ):
        stages[side] = job.stage(flows[side], origin)
        flows[side] = stages[side].flow()
        if operator.replicated or stages[side].size <= job.task_bytes // 2:
            # Each batch builds the small side's hash table anew, so a batch should be the larger of the two.
            large = flows[1 - side].wrapped(partial(bundled, min(4 * stages[side].size, job.task_bytes)))
            return large.then(origin, with_whole[side], whole(stages[side], origin))
    both = [stages.get(side) or job.stage(flows[side], origin) for side in (0, 1)]
    if not names:
        blocks = (
            make_bag(f"{origin.label} block", [call(_joined, each)], [both[1].bag]) for each in references(both[1].bag)
        )
        return Flow.union([both[0].flow().then(origin, with_whole[1], block) for block in blocks])
    return zipped(
        shuffle(job, both, Ranges(names, Ties.MEETING), origin),
        partial(_join, operator, names, columns),
    )


def whole(stage: Stage, origin: Origin) -> Bag:
    """All of a small stage, as one partition."""
    return make_bag(f"{origin.label} whole", [call(_joined, *references(stage.bag))], [stage.bag])


def _joined(*partitions: Partition) -> Partition:
    return Partition([pl.concat([each.joined() for each in partitions], rechunk=True)])


def _keyed(names: Sequence[str], keys: Sequence[Expr], frame: pl.LazyFrame) -> pl.LazyFrame:
    values = dict(zip(names, keys, strict=True))
    return with_values(frame, values).with_columns(
        **{name: key(pl.col(name), each.type) for name, each in values.items()}
    )


def _only_keys(names: Sequence[str], frame: pl.LazyFrame) -> pl.LazyFrame:
    """Fewer rows to move, for a side of which only the keys count."""
    return frame.select(*names).unique()


def _with_whole_side(
    operator: Join, names: Sequence[str], columns: Sequence[str], side: int, frame: pl.LazyFrame, small: Partition
) -> pl.LazyFrame:
    return _join(
        operator, names, columns, *((frame, small[0].lazy()) if side else (small[0].lazy(), frame)), whole_side=side
    )


def _join(
    operator: Join,
    names: Sequence[str],
    columns: Sequence[str],
    left: pl.LazyFrame,
    right: pl.LazyFrame,
    whole_side: int | None = None,
) -> pl.LazyFrame:
    order: MaintainOrderJoin = "none" if not operator.ordered else "right_left" if whole_side == 0 else "left_right"
    if not names:
        return left.join(right, how="cross", maintain_order=order).select(*columns)
    has_copies = whole_side is None and COPY in left.collect_schema()
    build: JoinBuildSide = (
        "auto" if whole_side is None or operator.ordered else "prefer_right" if whole_side else "prefer_left"
    )
    on = join_keys(left.collect_schema(), names)
    joined = left.join(right, on, operator.kind, coalesce=False, maintain_order=order, build_side=build)
    # A copied row has a partner somewhere, so it must not count as alone where it finds none.
    if has_copies and operator.kind == "anti":
        joined = joined.filter(~pl.col(COPY))
    elif has_copies and operator.kind != "inner":
        copies = pl.col(COPY), pl.col(f"{COPY}_right")
        joined = joined.filter(
            copies[0].ne_missing(True) & copies[1].ne_missing(True)
            | (copies[0].is_not_null() & copies[1].is_not_null())
        )
    return joined.select(*columns)
