"""Run `tf_idf` on three workers, kill one of them early, midway and late, and compare each result with DuckDB's."""

import os
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from distributed import Client
from make_data import add_data_options, ensure_data
from measure import machine, markdown_table, measure
from scaling import running_cluster
from suites import OURS, WORKLOADS

TF_IDF = WORKLOADS["tf_idf"]
MOMENTS = {"early": 0.2, "midway": 0.5, "late": 0.8}
"""As shares of the time that an undisturbed run takes."""


def run(data: Path, kill_after: float | None) -> tuple[float, str]:
    """The seconds and the digest, on a new cluster."""
    with TemporaryDirectory() as folder, running_cluster(workers=3) as scheduler, Client(scheduler) as client:
        victim = min(client.run(os.getpid).values())
        out, start = Path(folder, "out"), time.perf_counter()
        flags = ["-d", "ERROR", "--scheduler", scheduler]
        with subprocess.Popen(TF_IDF.command(OURS, data, out, flags)) as job:
            if kill_after:
                time.sleep(kill_after)
                if job.poll() is not None:
                    sys.exit("the job ended before the kill")
                os.kill(victim, signal.SIGKILL)
        if job.returncode:
            sys.exit(f"the job failed with status {job.returncode}")
        return time.perf_counter() - start, TF_IDF.digest(out)


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    add_data_options(parser)
    data = ensure_data(parser.parse_args(), ["classic"])
    with TemporaryDirectory() as folder:
        measure(TF_IDF.command("duckdb", data, out := Path(folder, "out")))
        expected = TF_IDF.digest(out)
    runs = {"never": run(data, None)}
    runs |= {name: run(data, share * runs["never"][0]) for name, share in MOMENTS.items()}
    rows = (
        [name, f"{seconds:.1f}", "same" if digest == expected else "DIFFERS"]
        for name, (seconds, digest) in runs.items()
    )
    print(f"{machine()}\n\n{markdown_table(['kill', 's', 'result'], rows)}")
    return any(digest != expected for _, digest in runs.values())


if __name__ == "__main__":
    sys.exit(main())
