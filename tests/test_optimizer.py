"""Each rule does what it says, as EXPLAIN shows, and none changes a result."""

import io
import re
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pyglet_latin import Session
from pyglet_latin.optimizer import RULES

TEXT = "LOAD 'texts' USING TextLoader('-tagFile') AS (file:chararray, line:chararray)"
WORDS = f"words = FOREACH ({TEXT}) GENERATE file, FLATTEN(TOKENIZE(line)) AS word;"
INDEX = WORDS + "r = FOREACH (GROUP words BY word) { f = DISTINCT words.file; GENERATE group, COUNT(f), f; }"
TABLE = "t = LOAD 'table' AS (k:chararray, n:int, m:map[int]);"
SCRIPTS = {
    "anti_join": TABLE
    + "u = FILTER t BY n == 2; r = FILTER (COGROUP t BY k, u BY k) BY IsEmpty(u); r = FOREACH r GENERATE t;",
    "group_before_copying": TABLE + "r = FOREACH (CUBE t BY CUBE(k, n)) GENERATE group, COUNT(cube), COUNT_STAR(cube);",
    "join_date_steps": TABLE + "r = FOREACH t GENERATE ToDate(n * 86400000L) AS d; r = FOREACH r GENERATE GetDay(d);",
    "read_numbers": TABLE + "r = FOREACH t GENERATE n;",
    "change_case_late": INDEX.replace("TOKENIZE(line)", "TOKENIZE(UPPER(line))"),
    "count_tokens": WORDS + "r = FOREACH (GROUP words BY word) GENERATE group, COUNT(words);",
    "drop_repeats": INDEX,
    "filter_before_sharing": TABLE + "SPLIT t INTO a IF n < 2, b IF k == 'a'; r = UNION a, b;",
    "filter_groups": TABLE + "r = FILTER (GROUP t BY k) BY COUNT(t) > 1;",
    "explode_tokens": WORDS + "r = words;",
    "flatten_unions": TABLE + "r = UNION t, t; r = UNION r, t;",
    "fuse_bags": TABLE + "r = FOREACH (GROUP t BY k) { f = FILTER t BY n > 1; GENERATE group, SUM(f.n); }",
    "ignore_order": TABLE + "r = ORDER (FOREACH (GROUP t BY k) GENERATE group, COUNT(t) AS c) BY c, group;",
    "name_positions": "r = FOREACH (LOAD 'table') GENERATE $1;",
    "narrow_bags": TABLE + "r = FOREACH (GROUP t BY k) { s = LIMIT (ORDER t BY n DESC) 1; GENERATE s.k; }",
    "number_tags": INDEX,
    "prune_columns": TABLE + "r = FOREACH (ORDER t BY n) GENERATE k;",
    "push_filters": TABLE + "u = FOREACH t GENERATE *; r = FILTER (JOIN t BY k, u BY k) BY u::n > 1;",
    "push_limits": TABLE + "r = LIMIT (ORDER t BY n DESC) 2;",
    "read_line_blocks": INDEX,
    "reuse_order": INDEX + "r = ORDER r BY group;",
    "two_level_distinct": TABLE
    + "r = FOREACH (GROUP t BY k) { d = DISTINCT t.n; GENERATE group, COUNT(d), MAX(t.n); }",
}


def write_texts(folder, texts):
    (folder / "texts").mkdir(exist_ok=True)
    for number, text in enumerate(texts):
        (folder / "texts" / f"{number}.txt").write_text(text, newline="")


def rows_and_plan(script, off=(), **options):
    printed = io.StringIO()
    with Session(optimizer_off=off, output=printed, settings=options) as pig:
        pig.run(script + "EXPLAIN r;")
        return pig["r"].collect(), re.sub(r"#\d+", "", printed.getvalue())


@pytest.mark.parametrize("rule", sorted({each.__name__ for each in RULES}))
def test_a_rule_changes_the_plan_and_not_the_rows(rule, folder):
    write_texts(folder, ["to be, or not\n\nto be", "", "or so"])
    (folder / "table").write_text("a\t1\t[x#1]\nb\t2\t[y#2,x#3]\na\t3\t\n\t3\t[]\n")
    (rows, plan), (plain_rows, plain_plan) = (rows_and_plan(SCRIPTS[rule], off) for off in ([], [rule]))
    assert plan != plain_plan
    assert rows == plain_rows != []


@settings(max_examples=100)
@given(
    texts=st.lists(
        st.lists(st.sampled_from([*"abΣé ,\t\n\n\r\0", "abcd", "efgh"]), max_size=30).map("".join),
        min_size=3,
        max_size=3,
    ),
    loader=st.sampled_from(["TextLoader('-tagFile')", "PigStorage('\\t', '-tagFile')"]),
    drop_nulls=st.booleans(),
    task_bytes=st.sampled_from([3, 20, 1000]),
)
def test_tokens_and_tags_match_plain_python(texts, loader, drop_nulls, task_bytes, folder):
    write_texts(folder, texts)
    pairs = []
    for number, text in enumerate(texts):
        for line in text.splitlines():
            field = line if loader.startswith("Text") else line.split("\t")[0] or None
            tokens = [None] * (not drop_nulls) if field is None else re.findall("[^ ,]+", field.lower())
            pairs += [(f"{number}.txt", token) for token in tokens]
    script = f"""
        lines = LOAD 'texts' USING {loader} AS (file:chararray, line:chararray);
        {"lines = FILTER lines BY line IS NOT NULL;" * drop_nulls}
        words = FOREACH lines GENERATE file, FLATTEN(TOKENIZE(LOWER(line))) AS word;
        counts = FOREACH (GROUP words BY (file, word)) GENERATE group, COUNT_STAR(words);
        index = FOREACH (GROUP words BY word) {{ files = DISTINCT words.file; GENERATE group, files; }}
    """
    with Session(settings={"pig.maxCombinedSplitSize": task_bytes}) as pig:
        pig.run(script)
        assert pig["words"].collect() == pairs
        assert dict(pig["counts"].collect()) == Counter(pairs)
        files = {word: sorted({(file,) for file, each in pairs if each == word}) for _, word in pairs}
        assert dict(pig["index"].collect()) == files


def test_the_classic_index_is_one_file_in_lexical_order(folder, command):
    write_texts(folder, ["the Fox, the hen\n\nZebra", 'a "fox" (the end)\n'])
    script = """
        a = LOAD 'texts/0.txt' USING TextLoader() AS (string:chararray);
        a = FOREACH a GENERATE '0.txt', string;
        b = LOAD 'texts/1.txt' USING TextLoader() AS (string:chararray);
        b = FOREACH b GENERATE '1.txt', string;
        both = UNION a, b;
        words = FOREACH both GENERATE $0, FLATTEN(TOKENIZE(string));
        grouped = GROUP words BY $1;
        index = FOREACH grouped { files = DISTINCT $1.$0; n = COUNT(files); GENERATE $0, n, files; };
        STORE index INTO 'out';
    """
    assert command("-e", script)[0] == 0
    assert (folder / "out/part-r-00000").read_text().splitlines() == [
        "Fox\t1\t{(0.txt)}",
        "Zebra\t1\t{(0.txt)}",
        "a\t1\t{(1.txt)}",
        "end\t1\t{(1.txt)}",
        "fox\t1\t{(1.txt)}",
        "hen\t1\t{(0.txt)}",
        "the\t2\t{(0.txt),(1.txt)}",
    ]


def test_several_stores_share_one_scan(folder, command):
    (folder / "table").write_text("a\t1\nb\t2\n")
    status, _, errors = command("-e", TABLE + "STORE t INTO 'x'; STORE (DISTINCT (FOREACH t GENERATE k)) INTO 'y';")
    assert status == 0
    assert "LOAD t: 2 rows read" in errors


def test_limit_stops_reading(folder, command):
    (folder / "table").write_text("a\t1\t[]\n" * 1000)
    status, printed, errors = command("-Dpig.maxCombinedSplitSize=70", "-e", TABLE + "r = LIMIT t 15; DUMP r;")
    assert (status, printed) == (0, "(a,1,[])\n" * 15)
    assert int(re.search(r"([\d,]+) rows read", errors)[1].replace(",", "")) <= 60


@pytest.mark.parametrize("first", ["x^ is no zlib header", "(µ/ý", "\x1f"])
def test_text_that_starts_like_compressed_data(first, folder, session):
    (folder / "in").write_text(f"{first}\tb\nc\td\n")
    session.run("a = LOAD 'in' AS (x:chararray, y:chararray); b = LOAD 'in';")
    assert session["a"].collect() == session["b"].collect() == [(first, "b"), ("c", "d")]
