"""Run the workloads beside their peers, check that the results agree, and print times, memory and ratios.

python benchmarks/run.py                                  # everything, at scale 1
python benchmarks/run.py index further --peers duckdb     # a workload and a suite, beside one peer
python benchmarks/run.py --scale 4 -- --workers 2         # flags after -- go to pyglet-latin
"""

import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from collections.abc import Sequence
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

from make_data import add_data_options, ensure_data
from measure import Failure, Measurement, machine, markdown_table, measure, median_of
from suites import OURS, PEERS, SUITES, WORKLOADS, Workload, is_installed

type Results = dict[str, Measurement]
"""By engine."""


def main(arguments: list[str]) -> int:
    options = parse_arguments(arguments)
    wanted = set(options.workloads or SUITES)
    chosen = [each for each in WORKLOADS.values() if wanted & {each.name, each.suite}]
    suites = sorted({each.suite for each in chosen})
    data = ensure_data(options, sorted({each.input for each in chosen}))
    faults: list[str] = []
    results = {workload: compare(workload, data, options, faults) for workload in chosen}
    print(f"Input {data.name}; whole processes, medians of {options.runs}; {machine()}.")
    print("A ratio is the peer's time over ours: above 1, we are faster.")
    for suite in suites:
        table = report({workload.name: each for workload, each in results.items() if workload.suite == suite})
        print(f"\nThe {suite} workloads:\n\n{table}")
    print("", *(faults or ["All results agree."]), sep="\n")
    return 1 if faults else 0


def parse_arguments(arguments: list[str]) -> Namespace:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    parser = ArgumentParser(description=__doc__, formatter_class=RawDescriptionHelpFormatter)
    names = [*SUITES, *WORKLOADS]
    parser.add_argument("workloads", nargs="*", choices=names, metavar="WORKLOAD", help=", ".join(names))
    installed = [peer for peer in PEERS if is_installed(peer)]
    parser.add_argument("--peers", nargs="*", choices=installed, default=installed, help="(all that are installed)")
    parser.add_argument("--runs", type=int, default=3, help="runs of each command (3)")
    add_data_options(parser)
    options = parser.parse_args(arguments[:split], Namespace(flags=arguments[split + 1 :]))
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    return options


def compare(workload: Workload, data: Path, options: Namespace, faults: list[str]) -> Results:
    """The engines take turns, so that a busy spell hits them alike. Each one's first output is checked."""
    runs: dict[str, list[Measurement]] = {engine: [] for engine in [OURS, *options.peers] if workload.runs_on(engine)}
    digests: dict[str, str] = {}
    for _ in range(options.runs):
        for engine in list(runs):
            with TemporaryDirectory(prefix="benchmark-") as scratch:
                out = Path(scratch, "out")
                try:
                    runs[engine].append(measure(workload.command(engine, data, out, options.flags)))
                except Failure as failure:
                    faults.append(f"{workload.name} FAILED on {engine} with {failure}")
                    del runs[engine]
                    continue
                if engine not in digests:
                    digests[engine] = workload.digest(out)
    if len(set(digests.values())) > 1:
        faults.append(f"{workload.name} DIFFERS: {digests}")
        return {}
    results = {engine: median_of(each) for engine, each in runs.items()}
    print(
        workload.name,
        *(f"{engine} {each.seconds:.2f} s" for engine, each in results.items()),
        sep=", ",
        file=sys.stderr,
    )
    return results


def report(results: dict[str, Results]) -> str:
    peers = [peer for peer in PEERS if any(peer in each for each in results.values())]
    engines = [OURS, *peers]
    header = ["workload", *(f"{each} s" for each in engines), *(f"{each} ratio" for each in peers)]
    rows = [[f"`{name}`", *_figures([each], engines)] for name, each in results.items()]
    rows.append(["geometric mean", *_figures(list(results.values()), engines)])
    return markdown_table([*header, *(f"{each} MiB" for each in engines)], rows)


def _figures(results: Sequence[Results], engines: Sequence[str]) -> list[str]:
    """Geometric means over the workloads. One that would leave out a workload is left blank."""

    def mean(values: Sequence[float], digits: int) -> str:
        return f"{geometric_mean(values):.{digits}f}" if len(values) == len(results) else ""

    times = [mean([each[engine].seconds for each in results if engine in each], 2) for engine in engines]
    ratios = [
        mean([each[peer].seconds / each[OURS].seconds for each in results if {peer, OURS} <= each.keys()], 2)
        for peer in engines[1:]
    ]
    memory = [mean([each[engine].peak_bytes / 2**20 for each in results if engine in each], 0) for engine in engines]
    return [*times, *ratios, *memory]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
