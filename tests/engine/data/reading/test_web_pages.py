import pytest

import engine
from tests.support.tables import FAULTS, contents, said

ROWS = "<tr><td>007<td>1,5<td>NA<tr><td>012<td>2,25<td>EU<tr><td>100<td>4<td>AS"
TABLE = f"<table><tr><th>code<th>size<th>region{ROWS}</table>"
EXPECTED = {"code": ["007", "012", "100"], "size": ["1.5", "2.25", "4"], "region": ["NA", "EU", "AS"]}


def read_page(tmp_path, page, encoding="utf-8", **options):
    (tmp_path / "export.xls").write_bytes(page.encode(encoding))
    return engine.read_table(tmp_path / "export.xls", **options)


def test_a_web_export():
    table = engine.read_table(FAULTS / "web-export.xls")
    assert (len(table), table.names, table.notes) == (24, ["ph", "depth", "soil", "crop"], ())


@pytest.mark.parametrize(
    "page",
    [
        TABLE,
        f'\ufeff<?xml version="1.0" encoding="utf-8"?><html><body>{TABLE}</body></html>',
        f"<!-- saved --><table><tr><td>Menu<td>{TABLE}</table>",
        f"<div><table><thead><th>code<th>size<th>region</thead></table><table>{ROWS}</table></div>",
        f"<table><tr><td colspan='3;'>Sizes<tr><td>code<td>size<td>region{ROWS}</table>",
        f"<table><tr><td>rows<td>3</table>{TABLE}",
        TABLE.replace("EU", "<style>b {}</style><span style='display: none'>2</span><b>EU</b>&nbsp;"),
        TABLE.replace("EU", "<table><tr><td>EU</table>"),
    ],
)
def test_cells_stay_as_they_are_written(tmp_path, page):
    assert contents(read_page(tmp_path, page)) == EXPECTED


def test_a_gbk_page_with_spanning_cells(tmp_path):
    page = (
        '<html><meta http-equiv="Content-Type" content="text/html; charset=gb2312"><table>'
        "<tr><th rowspan=2>班级<th colspan=2>成绩<tr><th>语文<th>数学"
        "<tr><td rowspan=2>喆班<td>80<td>80<tr><td>70<td>95<tr><td>二班<td>60<td>65</table>"
    )
    table = read_page(tmp_path, page, "gbk")
    assert contents(table) == {
        "班级": ["喆班", "喆班", "二班"],
        "成绩 语文": ["80", "70", "60"],
        "成绩 数学": ["80", "95", "65"],
    }
    assert "A3:A4" in said(table)
    assert read_page(tmp_path, page, "gbk", skip_cleanups=["merged-cells"]).columns[0].is_missing[1]


def test_the_largest_of_several_tables_is_read_and_the_other_named(tmp_path):
    other = "<table><tr><th>shop<th>staff<tr><td>a<td>1<tr><td>b<td>2</table>"
    table = read_page(tmp_path, other + TABLE)
    assert contents(table) == EXPECTED
    assert "A1:B3" in said(table)


def test_an_entity_opens_no_file(tmp_path):
    (tmp_path / "other.txt").write_text("PRIVATE")
    doctype = f'<!DOCTYPE html [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    assert contents(read_page(tmp_path, doctype + TABLE.replace("EU", "&x;")))["region"][1] == "&x;"


def test_a_page_with_no_table_or_with_endless_spans_is_explained(tmp_path):
    with pytest.raises(engine.DataError, match="save it from there"):
        read_page(tmp_path, "<html><p>Please log in.</p></html>")
    with pytest.raises(engine.DataError, match="too large"):
        read_page(tmp_path, "<table><tr>" + "<td colspan=999999 rowspan=999999>x" * 20)
