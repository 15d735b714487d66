"""Heavy keys, and tasks that give far more than they read. Each task may hold only a little here."""

import gzip
import pickle
import random
from collections import Counter

import pytest
from clusters import stored

from pyglet_latin import PigError
from pyglet_latin.engine.partitions import Partition, one_batch, summarize
from pyglet_latin.engine.runners import LocalRunner

TASK_BYTES = 40_000
ROWS = 20_000


@pytest.fixture
def largest_partition(monkeypatch):
    """Gives the most rows that any stage's partition has held."""
    monkeypatch.setattr(LocalRunner, "task_bytes", TASK_BYTES)
    sizes = []

    def noting(partition):
        sizes.append(partition.rows)
        return summarize(partition)

    monkeypatch.setattr("pyglet_latin.engine.job.summarize", noting)
    monkeypatch.setattr("pyglet_latin.engine.job._WORTH_A_TASK", 1)
    return lambda: max(sizes)


@pytest.fixture(params=[7, None], ids=["one key", "null key"])
def skewed(request, session):
    chance = random.Random(3)
    rows = [(request.param if chance.random() < 0.5 else chance.randrange(1000), n) for n in range(ROWS)]
    session.bind("a", rows, "k:int, n:int")
    return rows


def test_order_spreads_a_heavy_key_and_stays_stable(largest_partition, skewed, session):
    session.run("b = RANK (ORDER a BY k DESC);")
    ordered = sorted(skewed, key=lambda row: 1 if row[0] is None else -row[0])
    assert session["b"].collect() == [(rank, *row) for rank, row in enumerate(ordered, 1)]
    assert largest_partition() < ROWS / 2.5


@pytest.mark.parametrize("kind", ["", "LEFT", "RIGHT", "FULL"])
def test_a_join_spreads_a_heavy_key(kind, largest_partition, skewed, session):
    others = [(k, f"text of {k} number {copy}") for k in [None, *range(5, 2000)] for copy in range(2)]
    session.bind("b", others, "k:int, s:chararray")
    session.run(f"c = RANK (JOIN a BY k {kind}, b BY k);")
    ours, theirs = ({k for k, _ in rows} - {None} for rows in (skewed, others))
    expected = [(k, n, k, f"text of {k} number {copy}") for k, n in skewed if k in theirs for copy in range(2)]
    expected += [(*row, None, None) for row in skewed if row[0] not in theirs and kind in ("LEFT", "FULL")]
    expected += [(None, None, *row) for row in others if row[0] not in ours and kind in ("RIGHT", "FULL")]
    assert Counter(row[1:] for row in session["c"]) == Counter(expected)
    assert largest_partition() < ROWS / 2


@pytest.mark.parametrize("key", ["BY k", "ALL"])
def test_aggregates_need_no_whole_bag(key, largest_partition, skewed, session, monkeypatch):
    monkeypatch.setattr(LocalRunner, "memory", TASK_BYTES)
    session.run(f"""
        b = FOREACH (GROUP a {key}) {{
            numbers = DISTINCT a.n;
            ordered = ORDER a BY n DESC;
            best = LIMIT ordered 2;
            GENERATE group, SUM(a.n), COUNT(numbers), best.n;
        }}""")
    groups = {}
    for k, n in skewed:
        groups.setdefault("all" if key == "ALL" else k, []).append(n)
    expected = {k: (sum(each), len(each), [(n,) for n in each[:-3:-1]]) for k, each in groups.items()}
    assert {row[0]: row[1:] for row in session["b"]} == expected
    assert largest_partition() < ROWS / 2.5


def test_a_bag_that_cannot_fit_is_named(largest_partition, skewed, session, monkeypatch):
    monkeypatch.setattr(LocalRunner, "memory", 4 * TASK_BYTES)
    heavy = Counter(k for k, _ in skewed).most_common(1)[0][0]
    with pytest.raises(
        PigError, match=f"GROUP by_key needs one bag of .* for the key {'null' if heavy is None else repr('7')}"
    ):
        session.run("by_key = GROUP a BY k; STORE by_key INTO 'out';")


def test_a_large_gzip_file_goes_in_pieces(largest_partition, session, folder):
    numbers = list(range(600_000))
    (folder / "in.gz").write_bytes(gzip.compress("".join(f"{n}\n" for n in numbers).encode(), 1))
    session.run("a = FILTER (RANK (LOAD 'in.gz' AS n:int)) BY $0 % 1000 == 1; STORE a INTO 'out';")
    assert stored("out") == "".join(f"{n + 1}\t{n}\n" for n in numbers[::1000])
    assert largest_partition() < len(numbers) / 3


def test_a_cross_goes_in_pieces(largest_partition, session):
    session.bind("a", range(1000), "x:int")
    session.bind("b", range(1000), "y:int")
    session.run("""
        c = FILTER (RANK (CROSS a, b)) BY $0 % 1000 == 0;
        d = FOREACH (GROUP c ALL) GENERATE COUNT(c), SUM(c.x), SUM(c.y);""")
    assert session["d"].collect() == [(1000, sum(range(1000)), 999 * 1000)]
    assert largest_partition() < 1000**2 / 3


def test_one_file_from_more_than_a_task_holds(largest_partition, skewed, session, folder, monkeypatch):
    monkeypatch.setattr("pyglet_latin.engine.writing._SMALL_OUTPUT", TASK_BYTES)
    session.run("STORE (FOREACH (ORDER a BY n DESC PARALLEL 1) GENERATE n) INTO 'out';")
    assert stored("out").split() == [str(n) for n in reversed(range(ROWS))]
    assert [part.name for part in (folder / "out").glob("part-*")] == ["part-r-00000"]


def test_a_shuffle_moves_each_text_of_a_bag_once(session, monkeypatch):
    rows = [(n % 500, f"a text that is not short {n}") for n in range(ROWS)]
    session.bind("a", rows, "k:int, text:chararray")
    moved = []

    def noting(*pieces):
        moved.extend(len(pickle.dumps(Partition([each]))) for each in pieces)
        return one_batch(*pieces)

    monkeypatch.setattr("pyglet_latin.engine.shuffle.one_batch", noting)
    session.run("SET pig.maxCombinedSplitSize 100000; b = GROUP a BY k;")
    assert sum(len(bag) for _, bag in session["b"].collect()) == ROWS
    assert len(moved) > 50
    assert sum(moved) < 3 * sum(len(text) for _, text in rows)
