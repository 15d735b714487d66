"""Runs plans: lists their inputs, optimizes them, and chooses where their tasks run."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import polars as pl
from dask.system import CPU_COUNT

from pyglet_latin.engine import writing
from pyglet_latin.engine.flow import Flow
from pyglet_latin.engine.job import Job
from pyglet_latin.engine.lowering import lower
from pyglet_latin.engine.measuring import REPORT_SETTING
from pyglet_latin.engine.options import ClusterOptions
from pyglet_latin.engine.runners import MEGABYTE, LocalRunner, Runner
from pyglet_latin.engine.spool import Spool
from pyglet_latin.errors import located
from pyglet_latin.optimizer import optimize
from pyglet_latin.plan.expressions import Call
from pyglet_latin.plan.operators import Given, Node, Scan
from pyglet_latin.plan.traversal import Plan, bottom_up, transform
from pyglet_latin.runtime.summary import report
from pyglet_latin.storage.compression import is_compressed

if TYPE_CHECKING:
    from distributed import Client

    from pyglet_latin.engine.connection import Connection

_LARGEST_LOCAL_INPUT = 32 * MEGABYTE
_LARGEST_LOCAL_PYTHON_INPUT = 4 * MEGABYTE
"""Threads do not speed Python up, so processes pay for their start sooner."""
_USUAL_COMPRESSION = 4


class Executor:
    def __init__(
        self, options: ClusterOptions, client: Client | None = None, disabled_rules: Collection[str] = ()
    ) -> None:
        self.disabled_rules = disabled_rules
        self._options = options
        self._client = client
        self._connection: tuple[ClusterOptions, Connection] | None = None
        self._started = ExitStack()
        self._report_sections: list[str] = []

    def close(self) -> None:
        """Stops the cluster, if it was started here."""
        self._connection = None
        self._started.close()

    def prepare(self, plan: Plan) -> Plan:
        """The plan as it will run. An error if an input is missing."""
        return transform(optimize(transform(plan, _listed), self.disabled_rules), _chosen)

    def store(self, prepared: Plan, targets: Sequence[writing.Target], settings: Mapping[str, str]) -> None:
        with self._job(prepared, settings, [target.files.folder for target in targets]) as job:
            writing.store(job, list(zip(lower(job, prepared), targets, strict=True)))

    def frames(self, root: Node, settings: Mapping[str, str]) -> Iterator[pl.DataFrame]:
        """The rows in order, each partition as soon as it is done. There is at least one frame."""
        prepared = self.prepare([root])
        with self._job(prepared, settings, []) as job:
            yield from job.stream(lower(job, prepared)[0], root.origin)

    def lazy_flow(self, root: Node, settings: Mapping[str, str]) -> Flow:
        [flow] = lower(Job(None, settings), self.prepare([root]))
        return flow

    @contextmanager
    def _job(self, plan: Plan, settings: Mapping[str, str], outputs: Sequence[str]) -> Iterator[Job]:
        name = settings.get("job.name") or settings.get("pyglet.script", "Pig Latin").rpartition("/")[2]
        with ExitStack() as stack:
            runner, temporary = self._runner(plan, outputs)
            if runner.is_cluster and temporary is None:
                spool = Spool(outputs[0]) if outputs else None
            else:
                spool = Spool(stack.enter_context(TemporaryDirectory(None, "pyglet-latin-", temporary, True)))
            stack.enter_context(runner.job(name))
            yield (job := Job(runner, settings, spool))
        if path := settings.get(REPORT_SETTING):
            from pyglet_latin.runtime.report_page import section, write_page

            self._report_sections.append(section(plan, job.counters))
            write_page(path, name, self._report_sections)
        report(job.counters, settings)

    def _runner(self, plan: Plan, outputs: Sequence[str]) -> tuple[Runner, str | None]:
        """With the temporary folder of a cluster that was started here."""
        if self._options.in_process:
            return LocalRunner(), None
        holds_the_gil = _holds_the_gil(plan)
        largest_local = _LARGEST_LOCAL_PYTHON_INPUT if holds_the_gil else _LARGEST_LOCAL_INPUT
        if not (self._client or self._options.demands_cluster) and _input_bytes(plan) <= largest_local:
            return LocalRunner(), None
        from pyglet_latin.engine.cluster import ClusterRunner

        client, folder = (self._client, None) if self._client else self._connect(holds_the_gil)
        runner = ClusterRunner(client)
        if folder is None:
            from pyglet_latin.engine.preflight import check_workers

            check_workers(client, [file.url for scan in _scans(plan) for file in scan.files], outputs)
        return runner, folder

    def _connect(self, holds_the_gil: bool) -> Connection:
        from pyglet_latin.engine.connection import connect

        options = self._options
        if not options.scheduler and options.workers is None and holds_the_gil:
            options = replace(options, workers=max(CPU_COUNT // (options.threads or 1), 1))
        if self._connection is None or (options.workers and not self._connection[0].workers):
            self.close()
            self._connection = options, self._started.enter_context(connect(options))
        return self._connection[1]


def _listed(node: Node) -> Node:
    if not isinstance(node.operator, Scan):
        return node
    with located(node.origin.span):
        return node.with_operator(replace(node.operator, files=tuple(node.operator.source.files())))


def _chosen(node: Node) -> Node:
    if not isinstance(scan := node.operator, Scan):
        return node
    with located(node.origin.span):
        files = scan.loader.choose_files(scan.files, scan.wanted)
        return node.with_operator(replace(scan, files=tuple(files), size=scan.loader.bytes_to_read(files, scan.wanted)))


def _scans(plan: Plan) -> list[Scan]:
    return [node.operator for node in bottom_up(plan) if isinstance(node.operator, Scan)]


def _input_bytes(plan: Plan) -> float:
    given = (node.operator.rows for node in bottom_up(plan) if isinstance(node.operator, Given))
    scans = _scans(plan)
    packed = sum(file.size for scan in scans for file in scan.files if is_compressed(file.url))
    in_files = sum(scan.size for scan in scans) + packed * (_USUAL_COMPRESSION - 1)
    return in_files + sum(rows.estimated_size() for rows in given if isinstance(rows, pl.Series))


def _holds_the_gil(plan: Plan) -> bool:
    parts = (part for node in bottom_up(plan) for value in node.operator.expressions() for part in value.walk())
    return any(isinstance(part, Call) and part.python for part in parts) or any(
        scan.loader.python for scan in _scans(plan)
    )
