"""The Python interface."""

import io
import os
import subprocess
import sys
from datetime import UTC, datetime
from decimal import Decimal

import cloudpickle
import dask.bag
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from doc_examples import run_examples
from hypothesis import given, settings
from hypothesis import strategies as st

from pyglet_latin import PigError, Session

BIRDS = [("crow", 3), ("wren", None), ("crow", 4)]
SCHEMA = "name:chararray, n:long"
COLUMNS = {"name": ["crow", "wren", "crow"], "n": [3, None, 4]}
TOTALS = "totals = FOREACH (GROUP birds BY name) GENERATE group, SUM(birds.n);"


@pytest.mark.parametrize(
    ("make", "schema"),
    [
        (lambda: BIRDS, SCHEMA),
        (lambda: iter(BIRDS), f"({SCHEMA})"),
        (lambda: [list(row) for row in BIRDS], SCHEMA),
        (lambda: [{"n": 3, "name": "crow"}, {"name": "wren"}, {"name": "crow", "n": "4", "x": 1}], SCHEMA),
        (lambda: dask.bag.from_sequence(BIRDS, npartitions=3), SCHEMA),
        (lambda: dask.bag.from_sequence([*BIRDS, ("", 0)], npartitions=4).filter(lambda row: row[0]), SCHEMA),
        (lambda: pl.DataFrame(COLUMNS), None),
        (lambda: pl.LazyFrame(COLUMNS), None),
        (lambda: pl.DataFrame(COLUMNS).rename({"name": "a", "n": "b"}).cast({"b": pl.String}), SCHEMA),
        (lambda: pd.DataFrame(COLUMNS).astype({"n": "Int64"}), None),
        (lambda: pd.DataFrame(COLUMNS), SCHEMA),
        (lambda: pd.DataFrame(COLUMNS).set_index("name"), SCHEMA),
        (lambda: pa.table(COLUMNS), None),
        (lambda: pa.record_batch(COLUMNS), None),
    ],
)
def test_bind(make, schema, session):
    session.bind("birds", make(), schema)
    session.run(TOTALS)
    assert repr(session["birds"]) == "birds: {name: chararray,n: long}"
    assert session["birds"].collect() == BIRDS
    assert session["totals"].collect() == [("crow", 7), ("wren", None)]


def test_rows_with_no_schema_keep_their_values_and_widths(session):
    rows = [(1, "a,b"), (2.5,), (None, [(1,), (2,)], {"k": True})]
    session.bind("a", rows)
    session.run("b = FOREACH a GENERATE $0;")
    assert session["a"].collect() == rows
    assert session["b"].collect() == [(1,), (2.5,), (None,)]


def test_a_plain_value_is_a_row_of_one_field(session):
    session.bind("lines", ["to be", "or not"], "line:chararray")
    session.bind("maps", [{"k": 1}], "m:map[int]")
    assert session["lines"].collect() == [("to be",), ("or not",)]
    assert session["maps"].collect() == [({"k": 1},)]


@pytest.mark.parametrize("rows", [[], dask.bag.from_sequence([]), pl.DataFrame(COLUMNS).clear()])
def test_no_rows(rows, session):
    session.bind("birds", rows, SCHEMA)
    session.run(TOTALS)
    totals = session["totals"]
    assert totals.collect() == totals.head() == totals.to_bag().compute() == []
    assert totals.to_polars().schema == {"group": pl.String, "$1": pl.Int64}


def maybe(values):
    return st.none() | values


@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(
            maybe(st.integers(-(2**31), 2**31 - 1)),
            maybe(st.floats(allow_nan=False)),
            maybe(st.text()),
            maybe(st.integers()),
            maybe(st.sampled_from([Decimal("1.50"), Decimal("-3")])),
            maybe(st.just(datetime(2020, 2, 29, 1, 2, 3, 4000, UTC))),
            maybe(st.tuples(maybe(st.booleans()))),
            maybe(st.lists(st.tuples(maybe(st.text())), max_size=3)),
            maybe(st.dictionaries(st.text(), maybe(st.integers(0, 9)), max_size=3)),
        ),
        max_size=4,
    )
)
def test_values_come_out_as_they_went_in(rows):
    schema = (
        "i:int, d:double, c:chararray, b:biginteger, e:bigdecimal, w:datetime,"
        "t:(x:boolean), g:{(s:chararray)}, m:map[int]"
    )
    with Session() as pig:
        pig.bind("a", rows, schema)
        assert pig["a"].collect() == rows


@pytest.mark.parametrize(
    ("alias", "rows", "schema", "says"),
    [
        ("two words", BIRDS, None, "cannot be an alias"),
        ("a", "birds.txt", None, "the str given for a holds no rows"),
        ("a", COLUMNS, None, "the dict given for a holds no rows"),
        ("a", 7, None, "the int given for a holds no rows"),
        ("a", pl.DataFrame(), None, "no columns"),
        ("a", pd.DataFrame({"mixed": [1, "a", (2,)]}), None, "cannot read the table"),
        ("a", BIRDS, "name:chararray", "does not fit"),
        ("a", [(object(),)], None, "no type for"),
        ("a", BIRDS, "name:strng", "strng"),
    ],
)
def test_what_cannot_be_bound(alias, rows, schema, says, session):
    with pytest.raises(PigError, match=says):
        session.bind(alias, rows, schema)


@pytest.mark.parametrize("scheduler", [None, "sync", "threads", "processes", "cluster"])
def test_to_bag_under_any_scheduler(scheduler, session, folder, request):
    (folder / "sizes.txt").write_text("".join(f"{number % 7}\t{number}\n" for number in range(40)))
    session.bind("names", dask.bag.from_sequence([(number, f"n{number}") for number in range(7)], 4), "k:int, name")
    session.run("""
        SET pig.maxCombinedSplitSize 64;
        sizes = LOAD 'sizes.txt' AS (k:int, size:int);
        sums = FOREACH (GROUP (JOIN sizes BY k, names BY k) BY name) GENERATE group, SUM($1.size) AS total;
        top = LIMIT (ORDER sums BY total DESC) 3;
        ranked = RANK top;
    """)
    bag = session["ranked"].to_bag()
    options = {"processes": {"num_workers": 1}}.get(scheduler, {})
    chosen = request.getfixturevalue("cluster") if scheduler == "cluster" else scheduler
    assert isinstance(bag, dask.bag.Bag)
    assert bag.map(list).compute(scheduler=chosen, **options) == [[1, "n4", 129], [2, "n3", 123], [3, "n2", 117]]


def test_to_bag_is_lazy(session, folder):
    (folder / "in.txt").write_text("old\n")
    session.run("a = DISTINCT (LOAD 'in.txt' AS (word:chararray));")
    bag = session["a"].to_bag()
    (folder / "in.txt").write_text("new\n")
    assert bag.compute() == [("new",)]


def test_a_bag_of_one_session_feeds_another(session):
    session.bind("birds", BIRDS, SCHEMA)
    with Session() as other:
        other.bind("birds", session["birds"].to_bag(), SCHEMA)
        other.run(TOTALS)
        assert other["totals"].collect() == [("crow", 7), ("wren", None)]


def test_to_polars(session):
    session.bind("birds", BIRDS, SCHEMA)
    session.run("g = FOREACH (GROUP birds BY name) GENERATE group AS name, birds.n AS seen, 1;")
    assert session["g"].to_polars().to_dicts() == [
        {"name": "crow", "seen": [{"n": 3}, {"n": 4}], "$2": 1},
        {"name": "wren", "seen": [{"n": None}], "$2": 1},
    ]


def test_to_polars_with_no_schema(session, folder):
    (folder / "in.txt").write_text("a\tb\nc\n")
    session.run("a = LOAD 'in.txt';")
    assert session["a"].to_polars().to_dicts() == [{"row": ["a", "b"]}, {"row": ["c"]}]


def test_head(session):
    session.bind("birds", BIRDS, SCHEMA)
    assert [session["birds"].head(count) for count in (0, 2, 9)] == [[], BIRDS[:2], BIRDS]


def test_definitions_last_and_survive_an_error(session):
    session.bind("birds", BIRDS, SCHEMA)
    session.run("DEFINE first(rows) RETURNS one { $one = LIMIT $rows 1; };")
    with pytest.raises(PigError, match="there is no field size"):
        session.run("a = first(birds); b = FILTER a BY size > 1;")
    assert list(session) == ["birds", "a"]
    assert ("a" in session, "b" in session) == (True, False)
    with pytest.raises(PigError, match=r"there is no alias bird\nhint: did you mean birds"):
        session["bird"]


def test_a_result_keeps_the_rows_that_its_alias_had(session):
    session.bind("a", [1], "n:int")
    first = session["a"]
    session.run("a = FOREACH a GENERATE n + 1;")
    assert (first.collect(), session["a"].collect()) == ([(1,)], [(2,)])


def test_run_file_with_parameters_and_an_output_stream(folder):
    (folder / "job.pig").write_text("b = FILTER birds BY n > $least AND $on; DUMP b; STORE b INTO 'out'; quit; DUMP b;")
    with Session(output=(printed := io.StringIO())) as pig:
        pig.bind("birds", BIRDS, SCHEMA)
        pig.run_file(folder / "job.pig", {"least": 3, "on": True})
        with pytest.raises(PigError, match=r"absent\.pig"):
            pig.run_file("absent.pig")
    assert printed.getvalue() == "(crow,4)\n"
    assert (folder / "out/part-m-00000").read_text() == "crow\t4\n"


def test_keywords_are_the_flags(folder):
    (folder / "in.txt").write_bytes("Zoë\n".encode("latin-1"))
    with Session(overwrite=True, encoding="latin-1") as pig:
        pig.run("a = LOAD 'in.txt' AS (name:chararray); STORE a INTO 'out';")
        pig.run("STORE a INTO 'out';")
        assert pig["a"].collect() == [("Zoë",)]


def test_register(session):
    session.bind("birds", BIRDS, SCHEMA)
    session.register("com.acme.Shout", lambda name: name.upper() + "!", "loud:chararray")
    session.run("a = FOREACH birds GENERATE com.acme.Shout(name);")
    assert session["a"].collect() == [("CROW!",), ("WREN!",), ("CROW!",)]


def test_your_client_is_used_and_left_running(cluster, folder):

    with Session(cluster) as pig:
        pig.bind("ids", dask.bag.from_sequence([0]).map(lambda _: os.getpid()), "id:int")
        [(worker,)] = pig["ids"].collect()
    assert worker in cluster.run(os.getpid).values()


def test_small_work_does_not_import_distributed():
    code = """
import sys
from pyglet_latin import Session
pig = Session()
pig.bind("a", [1, 1], "n:int")
pig.run("b = DISTINCT a; DUMP b;")
print([name for name in ("distributed", "pandas", "prompt_toolkit") if name in sys.modules])
"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "(1)\n[]\n"


def test_the_manual(folder):
    run_examples("docs/python-api.md")


def test_each_task_gets_only_its_own_part_of_a_bound_frame(session):
    texts = [f"a text that is not short {number}" for number in range(20_000)]
    session.bind("a", pl.DataFrame({"text": texts}))
    session.run("SET pig.maxCombinedSplitSize 20000;")
    bag = session["a"].to_bag()
    assert bag.npartitions > 20
    assert len(cloudpickle.dumps(bag)) < 3 * sum(map(len, texts))
    assert bag.pluck(0).compute(scheduler="sync") == texts
