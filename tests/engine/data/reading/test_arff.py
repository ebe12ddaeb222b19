import shutil
import subprocess

import pytest

import engine
from tests.support.tables import FAULTS, contents
from tests.support.weka import JAR

ODD = r"""% a comment
@RELATION 'odd one'
@Attribute	'leaf size' REAL [0,10] % another
@attribute note string
@attribute seen date "dd-MMM-yyyy HH:mm"
@attribute kind{ plain 'a, b' , "it's", '?' unused}
@data
1.5,,'100%',"03-Feb-2024 09:05",'a, b',
2e1	'tab\there' '31-Dec-1999 00:00'	"it's" , {3} % weighed
? ? ? '?'
{1 x, 2 '01-Jan-2020 12:00'}, {2}
"""
# As Weka writes it back.
ODD_BY_WEKA = [
    r"1.5,'100\%','03-Feb-2024 09:05','a, b'",
    r"20,'tab\there','31-Dec-1999 00:00','it\'s',{3}",
    r"?,?,?,'?'",
    r"{1 x,2 '01-Jan-2020 12:00'},{2}",
]


def read_arff(tmp_path, text):
    (tmp_path / "t.arff").write_text(text)
    return engine.read_table(tmp_path / "t.arff")


@pytest.mark.parametrize("name", ["trailing-comma", "tabs", "row-weights"])
def test_the_plots_in_each_spelling(name):
    found = contents(engine.read_table(FAULTS / f"{name}.arff"))
    found.pop("count", None)
    assert found == contents(engine.read_table(FAULTS / "web-export.xls"))


def test_weights_count_the_rows():
    table = engine.read_table(FAULTS / "row-weights.arff")
    assert (table.count_column.values[:5].tolist(), table.target.name) == ([5, 1, 1, 1, 5], "crop")


def test_quotes_comments_dates_and_sparse_rows(tmp_path):
    table = read_arff(tmp_path, ODD)
    assert contents(table) == {
        "leaf size": ["1.5", "20", "", "0"],
        "note": ["100%", "tab\there", "", "x"],
        "seen": ["2024-02-03 09:05:00", "1999-12-31", "", "2020-01-01 12:00:00"],
        "kind": ["a, b", "it's", "?", "plain"],
        "count": ["1", "3", "1", "2"],
    }
    assert table.column("kind").listed_categories == ("plain", "a, b", "it's", "?", "unused")


@pytest.mark.slow
@pytest.mark.skipif(not (JAR.exists() and shutil.which("java")), reason="Weka is not installed")
def test_weka_reads_the_same(tmp_path):
    ours = contents(read_arff(tmp_path, ODD))
    command = ["java", "-cp", JAR, "weka.filters.AllFilter", "-i", tmp_path / "t.arff"]
    rewritten = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert rewritten.partition("@data")[2].strip().splitlines() == ODD_BY_WEKA
    assert contents(read_arff(tmp_path, rewritten)) == ours


@pytest.mark.parametrize(
    ("pattern", "written", "expected"),
    [
        ("", "2024-02-01T13:00:05", "2024-02-01 13:00:05"),
        ("dd/MM/yyyy", "01/02/2024", "2024-02-01"),
        ("'MM/dd/yy h:mm a'", "'01/02/24 1:30 PM'", "2024-01-02 13:30:00"),
        ("yyyyMMdd", "20240201", "2024-02-01"),
        ("yyyy-MM", "2024-02", "2024-02-01"),
        ("HH:mm", "13:24", "13:24"),
    ],
)
def test_a_date_is_read_in_its_declared_format(tmp_path, pattern, written, expected):
    text = f"@relation r\n@attribute d date {pattern}\n@attribute c {{a}}\n@data\n{written},a\n"
    assert contents(read_arff(tmp_path, text))["d"] == [expected]


@pytest.mark.parametrize("row", ["1", "1,a,a", "x,a", "1,b", "1,'a", "{2 a}", "{-1 a}", "1,a,{x}", "{0}"])
def test_a_bad_row_is_named(tmp_path, row):
    with pytest.raises(engine.DataError, match="Line 5 "):
        read_arff(tmp_path, f"@relation r\n@attribute x real\n@attribute c {{a}}\n@data\n{row}\n")
