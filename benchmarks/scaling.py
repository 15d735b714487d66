"""Time the `index` workload through every interface, and on two workers against one.

python benchmarks/scaling.py --scale 4 workers      # only two workers against one
"""

import subprocess
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from make_data import add_data_options, ensure_data
from measure import Measurement, child_environment, machine, markdown_table, measure, median_of
from suites import HERE, OURS, WORKLOADS

INDEX = WORKLOADS["index"]
SESSION_CALLS = ("run", "collect", "to_bag", "to_polars", "bind")

type Case = Callable[[Path], tuple[Measurement, str]]
"""Runs once, given a path for its output, and gives a digest. Each case of one table must give the same."""


def main() -> int:
    tables = {"workers": worker_cases, "command": command_cases, "session": session_cases}
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    parser.add_argument("tables", nargs="*", choices=tables)
    parser.add_argument("--runs", type=int, default=3, help="runs of each command (3)")
    add_data_options(parser)
    options = parser.parse_args()
    data = ensure_data(options, ["classic"])
    print(f"`index` on {data.name}; whole processes, medians of {options.runs}; {machine()}.")
    for name in options.tables or tables:
        with tables[name](data) as cases:
            print(f"\n{compare(name, cases, options.runs)}")
    return 0


def compare(title: str, cases: dict[str, Case], count: int) -> str:
    runs: dict[str, list[Measurement]] = {name: [] for name in cases}
    digests = set()
    for _ in range(count):
        for name, case in cases.items():
            with TemporaryDirectory(prefix="benchmark-") as scratch:
                run, digest = case(Path(scratch, "out"))
            runs[name].append(run)
            digests.add(digest)
    if len(digests) > 1:
        sys.exit(f"the results in the table {title} DIFFER: {digests}")
    medians = {name: median_of(each) for name, each in runs.items()}
    first = next(iter(medians.values())).seconds
    rows = (
        [name, f"{each.seconds:.2f}", f"{first / each.seconds:.2f}", f"{each.peak_bytes / 2**20:.0f}"]
        for name, each in medians.items()
    )
    return markdown_table([title, "s", "speed against the first", "MiB"], rows)


def run_command(data: Path, flags: str, out: Path) -> tuple[Measurement, str]:
    return measure(INDEX.command(OURS, data, out, flags.split())), INDEX.digest(out)


@contextmanager
def worker_cases(data: Path) -> Iterator[dict[str, Case]]:
    flag_sets = ("--workers 1 --threads 1", "--workers 2 --threads 1")
    yield {f"`{flags}`": partial(run_command, data, flags) for flags in flag_sets}


@contextmanager
def command_cases(data: Path) -> Iterator[dict[str, Case]]:
    with running_cluster() as scheduler:
        yield {
            "no flags": partial(run_command, data, ""),
            "`--workers 2`": partial(run_command, data, "--workers 2"),
            "`--scheduler` (memory of the client only)": partial(run_command, data, f"--scheduler {scheduler}"),
        }


@contextmanager
def session_cases(data: Path) -> Iterator[dict[str, Case]]:
    def run_session(call: str, out: Path) -> tuple[Measurement, str]:
        run = measure([sys.executable, HERE / "session_job.py", call, data, out])
        return run, run.printed

    yield {f"`{call}`": partial(run_session, call) for call in SESSION_CALLS}


@contextmanager
def running_cluster(workers: int = 2) -> Iterator[str]:
    """The address of `dask scheduler`, with `dask worker` processes of one thread each."""
    from distributed import Client

    with ExitStack() as stack:
        file = Path(stack.enter_context(TemporaryDirectory()), "scheduler.json")
        shared = [
            "--scheduler-file",
            file,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            "--dashboard-address",
            "127.0.0.1:0",
        ]
        environment = child_environment({"POLARS_MAX_THREADS": "1", "DASK_LOGGING__DISTRIBUTED": "error"})
        for role in (["scheduler", "--port", "0"], ["worker", "--nworkers", str(workers), "--nthreads", "1"]):
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", "dask", *role, *shared], env=environment)
            )
            stack.callback(process.terminate)
        with Client(scheduler_file=str(file), timeout=60) as client:
            client.wait_for_workers(workers, timeout=60)
            address = client.scheduler.address
        yield address


if __name__ == "__main__":
    sys.exit(main())
