"""Kernels that only large batches reach give what plain Python gives."""

import json
import logging
import random
import re
from collections import Counter, defaultdict
from datetime import date, timedelta
from itertools import cycle, product

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyglet_latin import PigError, Session

ROWS = 60_000
SPLITS = [{}, {"pig.maxCombinedSplitSize": 300_000}]


def write_rows(path, rows):
    path.write_text("".join("\t".join("" if each is None else str(each) for each in row) + "\n" for row in rows))


def rows_of(script, **options):
    with Session(**options) as pig:
        pig.run(script)
        return pig["r"].collect()


def nulls_first(value):
    return value is not None, value.encode() if isinstance(value, str) else value


@settings(max_examples=12)
@given(
    seed=st.integers(0, 99), shared=st.sampled_from([0, 9, 13, 30]), descending=st.tuples(st.booleans(), st.booleans())
)
def test_order_is_stable_whatever_the_keys_share(seed, shared, descending, folder):
    draw = random.Random(seed)
    texts = [
        None,
        *("x" * draw.choice([0, shared]) + "".join(draw.choices("a\0é", k=draw.randint(1, 9))) for _ in range(3000)),
    ]
    rows = [(draw.choice(texts), draw.choice([None, -1, 0, 1, 2**40, 2**40 + 1]), at) for at in range(25_000)]
    write_rows(folder / "t", rows)
    first, second = ("DESC" if each else "ASC" for each in descending)
    found = rows_of(f"r = ORDER (LOAD 't' AS (k:chararray, n:long, at:int)) BY k {first}, n {second};")
    for position in (1, 0):
        rows.sort(key=lambda row, at=position: nulls_first(row[at]), reverse=descending[position])
    assert found == rows


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("keys", [7, 20_000, 10**9])
def test_groups_of_long_texts(keys, split, folder):
    draw = random.Random(keys)
    rows = [(f"a long name {draw.randrange(keys)}" if at % 50 else None, at % 2 or None, at % 5) for at in range(ROWS)]
    write_rows(folder / "t", rows)
    script = """r = FOREACH (GROUP (LOAD 't' AS (k:chararray, j:int, n:int)) BY (k, j)) {
        d = DISTINCT $1.n; GENERATE group, COUNT_STAR($1), MAX($1.n), COUNT(d); }"""
    groups = defaultdict(list)
    for *key, number in rows:
        groups[tuple(key)].append(number)
    expected = [(key, len(each), max(each), len(set(each))) for key, each in groups.items()]
    assert rows_of(script, settings=split) == sorted(expected, key=lambda row: [*map(nulls_first, row[0])])


@pytest.mark.parametrize("split", SPLITS)
@pytest.mark.parametrize("heavy_side", ["left", "right", "both"])
def test_keys_that_one_input_lacks(heavy_side, split, folder):
    draw = random.Random(1)
    tables = {
        side: [
            (
                "heavy" if at % 2 and heavy_side in (side, "both") else draw.choice([None, f"k{draw.randrange(9000)}"]),
                at,
            )
            for at in range(ROWS // 2)
        ]
        for side in ("left", "right")
    }
    tables["left"].append(("heavy", -1))
    for side, rows in tables.items():
        write_rows(folder / side, rows)
    script = """a = LOAD 'left' AS (k:chararray, n:int); b = LOAD 'right' AS (k:chararray, n:int);
        r = FOREACH (FILTER (COGROUP a BY k, b BY k) BY IsEmpty(b)) GENERATE FLATTEN(a), COUNT(b);"""
    known = {key for key, _ in tables["right"]} - {None}
    assert Counter(rows_of(script, settings=split)) == Counter(
        (*row, 0) for row in tables["left"] if row[0] not in known
    )


def test_a_cube_counts_each_grouping(folder):
    draw = random.Random(2)
    rows = [(draw.choice("ab"), draw.choice([1, 2, 3]), draw.choice([None, 5, 7])) for _ in range(ROWS)]
    write_rows(folder / "t", rows)
    script = """c = CUBE (LOAD 't' AS (k:chararray, j:int, n:int)) BY CUBE(k, j);
        r = FOREACH c { big = FILTER cube BY n > 5; GENERATE group, COUNT(cube), SUM(cube.n), COUNT_STAR(big); }"""
    groups = defaultdict(list)
    for text, number, value in rows:
        for key in product((text, None), (number, None)):
            groups[key].append(value or 0)
    expected = {(key, len(each) if key[0] else 0, sum(each), each.count(7)) for key, each in groups.items()}
    assert set(rows_of(script)) == expected


def test_repeated_dates_give_what_each_gives_alone(folder):
    days = [date(2020, 1, 1) + timedelta(at * 7 % 900) if at % 9 else None for at in range(ROWS)]
    write_rows(folder / "t", [(each, at) for at, each in enumerate(days)])
    script = """t = LOAD 't' AS (text:chararray, at:int);
        d = FOREACH t GENERATE at, ToDate(text, 'yyyy-MM-dd', 'UTC') AS day;
        r = FOREACH d GENERATE at, GetYear(day), ToString(AddDuration(day, 'P30D'), 'yyyy-MM');"""
    expected = [(at, day and day.year, day and f"{day + timedelta(30):%Y-%m}") for at, day in enumerate(days)]
    assert rows_of(script) == expected
    apart = "r = FOREACH t GENERATE DaysBetween(ToDate(text, 'yyyy-MM-dd', 'UTC'), ToDate(at % 3 * 86400000L));"
    assert rows_of(script + apart) == [(day and (day - date(1970, 1, 1 + at % 3)).days,) for at, day in enumerate(days)]
    with (folder / "t").open("a") as file:
        file.write("2020-13-45\t0\n")
    with pytest.raises(PigError, match="2020-13-45"):
        rows_of(script)


@pytest.mark.parametrize("words_per_file", [100, 40_000])
def test_the_index_and_the_word_count_of_long_files(words_per_file, folder):
    draw = random.Random(3)
    words = ["".join(draw.choices("abé日\0", k=draw.randint(1, 14))) for _ in range(5000)]
    (folder / "texts").mkdir()
    index, counts = defaultdict(list), Counter()
    for number in range(3):
        text = "".join(draw.choice(words) + draw.choice([" ", "\n", ", ", '")\r\n*']) for _ in range(words_per_file))
        (folder / f"texts/{number}").write_text(text + "end", newline="")
        counts.update(found := re.findall(r'[^ ",()*\r\n]+', text + "end"))
        for word in set(found):
            index[word].append((str(number),))
    script = """lines = LOAD 'texts' USING TextLoader('-tagFile') AS (file:chararray, line:chararray);
        w = FOREACH lines GENERATE file, FLATTEN(TOKENIZE(line)) AS word;
        r = FOREACH (GROUP w BY word) { files = DISTINCT w.file; GENERATE group, files; }"""
    assert dict(rows_of(script)) == index
    assert dict(rows_of(script + "r = FOREACH (GROUP w BY word) GENERATE group, COUNT(w);")) == counts


ODD_LINES = [
    "",
    '{"id":1,"who":{"name":"a","age":2},"tags":[]} {"id":2}\n',
    '{"id":1,\n"who":null}\n{"id":2}{"id":3}',
    '{"id":"7","who":{"name":1.50,"age":"x"},"tags":["plain"]}',
    '{"id":1,"id":2,"who":{},"tags":[null,{}]}',
    '{"a":1,"b":{"c":"d","e":5},"f":[{"g":"h"}]}',
    '{"who":null,"tags":null,"more":{"x":[1]}}',
    '{"id":1,"who":{"name":"12","age":3000000000},"tags":[{"tag":"\\u00e9\\n"}]}',
]


@pytest.mark.parametrize("odd", ODD_LINES)
def test_a_json_line_reads_the_same_among_many(odd, folder):
    rows = [(at, (f"né{at}", at % 90), [(f"t{each}",) for each in range(at % 3)]) for at in range(20_000)]
    objects = (
        {"id": at, "who": {"name": name, "age": age}, "tags": [{"tag": tag} for (tag,) in tags]}
        for at, (name, age), tags in rows
    )
    (folder / "many").write_text(odd + "\n" + "".join(json.dumps(each) + "\n" for each in objects))
    (folder / "alone").write_text(odd + "\n")
    script = "r = LOAD '{}' USING JsonLoader('id:long, who:(name:chararray, age:int), tags:{{(tag:chararray)}}');"
    assert rows_of(script.format("many")) == rows_of(script.format("alone")) + rows


FIELDS = [
    "1",
    "-0",
    "+7",
    " 5",
    "5 ",
    " ",
    "",
    "1.5",
    "1e3",
    ".5",
    "inf",
    "NaN",
    "1e999",
    "9L",
    "2f",
    "3000000000",
    "x",
    "1e308",
]


@settings(max_examples=150)
@given(
    lines=st.lists(st.lists(st.sampled_from(FIELDS), min_size=2, max_size=5), min_size=1, max_size=3),
    used=st.sampled_from(["*", "a, d", "c"]),
)
def test_numbers_read_by_the_loader_equal_those_cast_from_text(lines, used, folder, caplog):
    (folder / "t").write_text("".join("|".join(line) + "\n" for line in lines))
    script = f"r = FOREACH (LOAD 't' USING PigStorage('|') AS (a:int, b:long, c:float, d:double)) GENERATE {used};"
    outcomes = []
    for off in ([], ["read_numbers"]):
        caplog.clear()
        with caplog.at_level(logging.WARNING, "pyglet_latin"):
            rows = rows_of(script, optimizer_off=off, settings={"pyglet.allow.absent.delimiter": "true"})
        outcomes.append((repr(rows), sorted(re.findall(r"warning: (.*?) in /", caplog.text))))
    assert outcomes[0] == outcomes[1]
    assert ("declared fields" in caplog.text) == any(len(line) != 4 for line in lines)


def test_bytes_that_are_no_text_among_many_json_lines(folder):
    line = b'{"who":{"name":"a"},"unread":"%b"}\n'
    (folder / "many").write_bytes(line % b"plain" * 50_000 + line % b"\xff")
    with pytest.raises(PigError, match="many is not utf-8 text"):
        rows_of("r = LOAD 'many' USING JsonLoader('who:(name:chararray)');")


def test_keys_with_the_same_hash_stay_apart(session, monkeypatch):
    real, ranges = pl.Expr.hash, cycle([2, 2**63])
    monkeypatch.setattr(pl.Expr, "hash", lambda value, seed: real(value, seed) % next(ranges))
    session.bind("a", [(each,) for each in "abcdab"], "k:chararray")
    session.run("r = GROUP a BY k;")
    assert [(key, len(bag)) for key, bag in session["r"].collect()] == [("a", 2), ("b", 2), ("c", 1), ("d", 1)]
