import csv
import io
from pathlib import Path

import pytest
from formats_support import INT, TEXT, load, nullable, round_trip, scratch, store
from hypothesis import example, given, settings
from hypothesis import strategies as st

from pyglet_latin import PigError, Session
from pyglet_latin.storage import quoted

MULTILINE = "CSVExcelStorage(',', 'YES_MULTILINE')"
CELL = TEXT.filter(lambda text: "\r\n" not in text)


@settings(max_examples=30)
@given(st.lists(st.tuples(CELL, nullable(INT), CELL), max_size=5))
@example([("=1+1", -1, "'-2"), ("\r", 1, "''@x"), ("-2", 1, "'")])
def test_rows_load_back_equal(rows):
    schema = "a:chararray, n:int, b:chararray"
    assert round_trip(rows, schema, MULTILINE, f"{MULTILINE} AS ({schema})") == rows


@settings(max_examples=60)
@given(st.text(st.sampled_from('""",,\n\nab'), max_size=30), st.integers(1, 9))
@example('""a""', 1)
def test_any_file_cut_anywhere_reads_as_python_reads_it(text, cut):
    rows = list(csv.reader(io.StringIO(text + "\nend\n")))
    with scratch() as folder:
        Path(folder, "in").write_text(text + "\nend\n")
        if rows[-1] == ["end"]:
            expected = [tuple(row) or (None,) for row in rows]
            assert load(f"{folder}/in", MULTILINE) == load(f"{folder}/in", MULTILINE, cut=cut) == expected
        else:
            with pytest.raises(PigError, match="ends inside quotes"):
                load(f"{folder}/in", MULTILINE, cut=cut)


@pytest.mark.parametrize("cut", [None, 3, 11])
def test_windows_files_with_a_header_of_several_lines(folder, cut):
    (folder / "in").write_bytes('\ufeff"the\r\nname",n\r\n"a\r\nb",1\r\nc,2'.encode())
    using = "CSVExcelStorage(',', 'YES_MULTILINE', 'WINDOWS', 'SKIP_INPUT_HEADER') AS (name:chararray, n:int)"
    assert load("in", using, cut=cut) == [("a\nb", 1), ("c", 2)]


def test_a_record_may_be_longer_than_a_batch(folder):
    text = "line\n" * 500_000
    (folder / "in").write_text(f'1,"{text}"\n2,x\n')
    assert load("in", MULTILINE, cut=2**20) == [("1", text), ("2", "x")]


def test_an_endless_record_is_refused(folder, monkeypatch):
    monkeypatch.setattr(quoted, "RECORD_BYTES", 100)
    (folder / "in").write_text('1,"never closed\n' + "2,x\n" * 100)
    with pytest.raises(PigError, match="/in is past the limit of 100 bytes"):
        load("in", MULTILINE)


def test_irregular_lines_are_read_and_reported(folder, command):
    (folder / "in").write_text('5" nail,1\nshort\n\na, "b,c"\nx,y,z\n"open,2\n')
    status, printed, errors = command("-e", "A = LOAD 'in' USING CSVLoader AS (a, b); DUMP A;")
    assert (status, printed) == (0, '(5" nail,1)\n(short,)\n(,)\n(a, b,c)\n(x,y)\n(open,2,)\n')
    assert [text for text in ("fewer than", "more than", "blank line", "YES_MULTILINE") if text not in errors] == []


def test_another_delimiter_is_named(folder):
    (folder / "in").write_text("a;1\nb;2\n")
    with pytest.raises(PigError, match=r"USING CSVExcelStorage\(';'"):
        load("in", "CSVExcelStorage AS (a, n)")


@pytest.mark.parametrize("schema", ["text:chararray", "text", None])
def test_formulas_stay_text(folder, schema):
    store([("=1+1",), ("-1.5",), ("-x",), ("'@a",), ("\tb",), ("a\n=b",), (None,)], schema, "out", "CSVExcelStorage")
    assert next(folder.glob("out/part*")).read_text() == "'=1+1\n-1.5\n'-x\n''@a\n'\tb\n\"a\n=b\"\n\n"


def test_a_setting_turns_the_apostrophes_off(folder):
    with Session() as pig:
        pig.bind("A", [("=1", "'=2")])
        pig.run("SET pyglet.csv.escape.formulas false; STORE A INTO 'out' USING CSVExcelStorage;")
        pig.run("B = LOAD 'out' USING CSVExcelStorage;")
        assert pig["B"].collect() == [("=1", "'=2")]
    assert next(folder.glob("out/part*")).read_text() == "=1,'=2\n"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Stock,\nitem,note\na,b\n", "a title above the header"),
        ("sep=,\nitem,note\na,b\n", "a title above the header"),
        ("item;note\na,b;c\nd;e\n", "the delimiter is ';'"),
    ],
)
def test_what_a_spreadsheet_added_is_named(folder, command, text, cause):
    (folder / "in").write_text(text)
    using = "CSVExcelStorage(',', 'NO_MULTILINE', 'UNIX', 'SKIP_INPUT_HEADER')"
    assert cause in command("-e", f"A = LOAD 'in' USING {using} AS (item, note); DUMP A;")[2]
