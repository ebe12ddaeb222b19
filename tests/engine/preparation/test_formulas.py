"""The expected values are those that Excel's documentation gives, or sums small enough to do by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import engine
from engine.preparation.editing import add_step
from engine.preparation.formula.syntax import column_reference
from engine.preparation.formula_steps import FormulaColumn
from tests.support.tables import table_of, texts

TABLE = (
    table_of(
        a=[6, 0, None],
        b=[4, 0, 2],
        code=["AB12", "c3", None],
        start=["2024-01-31", "2020-02-29", None],
        end=["2024-03-01", "2024-02-28", "2024-01-01"],
        clock=["08:30", "23:59", None],
        y=["p", "q", "p"],
    )
    .with_kind("start", "date")
    .with_kind("end", "date")
    .with_kind("clock", "time")
)


def computed(formula, table=TABLE):
    return "|".join(texts(add_step(table, FormulaColumn("f", formula)), "f"))


@pytest.mark.parametrize(
    ("formula", "values"),
    [
        ("[a]/[b]", "1.5||"),
        ("= a + b*2", "14|0|"),
        ("[@a]-[@[b]]", "2|0|"),
        ("-2^2+2^3^2+50%", "68.5|68.5|68.5"),
        ("0.1+0.2", "0.3|0.3|0.3"),
        ("0.1+0.2=0.3", "TRUE|TRUE|TRUE"),
        ("ROUND(2.675,2)&ROUND(-2.5)&ROUND(1250,-2)", "2.68-31300|2.68-31300|2.68-31300"),
        ("MOD(-3,[b])+INT(-0.5)", "0||0"),
        ("ROUND(LN([a]),3)", "1.792||"),
        ("MAX([a],[b],5)", "6|5|"),
        ("IFERROR([a]/[b],-1)", "1.5|-1|-1"),
        ('IF([a]>1,"big","small")', "big|small|"),
        ('IF([b]=0,"",[a]/[b])', "1.5||"),
        ("AND([a]>1,[b]>3)", "TRUE|FALSE|FALSE"),
        ("OR(ISBLANK([a]),[a]>3)", "TRUE|FALSE|TRUE"),
        ("([a]>1)+([b]>1)", "2|0|"),
        ('[code]="ab12"', "TRUE|FALSE|FALSE"),
        ('[code]<>""', "TRUE|TRUE|FALSE"),
        ("LEFT([code])&MID([code],2,1)&RIGHT([code],9)", "ABAB12|c3c3|"),
        ("VALUE(RIGHT([code],2))+LEN([code])", "16||"),
        ("[end]-[start]", "30|1460|"),
        ("[start]+1", "2024-02-01|2020-03-01|"),
        ('DATEDIF([start],[end],"y")&"/"&DATEDIF([start],[end],"M")', "0/1|3/47|/"),
        ("YEAR([start])*100+MONTH([start])+DAY([start])/100", "202401.31|202002.29|"),
        ("WEEKDAY([end])&WEEKDAY([end],2)&WEEKDAY([end],3)", "654|432|210"),
        ('[end]>="2024-02-28"', "TRUE|TRUE|FALSE"),
        ("DATE(2023,13,[b])", "2024-01-04|2023-12-31|2024-01-02"),
        ('IF([clock]<"12:00",HOUR([clock]),-1)', "8|-1|"),
        ("IF（[a]＞1，“大”，“小”）", "大|小|"),
        ("IF([a]>1;1;0)", "1|0|"),
    ],
)
def test_a_formula_gives_what_excel_would_but_keeps_blanks_blank(formula, values):
    assert computed(formula) == values


@pytest.mark.parametrize(
    ("formula", "place", "cause"),
    [
        ("[a]/[minutes]", "[a]/▸[minutes]", "no column “minutes”"),
        ("[a]+", "[a]+▸", "value is missing"),
        ("[a] [b]", "[a] ▸[b]", "cannot follow"),
        ("([a]+1", "▸([a]+1", "no partner"),
        ("[a]+1)", "[a]+1▸)", "no partner"),
        ('[code]="x', '[code]=▸"x', "never closed"),
        ("[a]!=1", "[a]▸!=1", "does not belong"),
        ("[code]*2", "▸[code]*2", "number is needed"),
        ("[start]>2024-01-01", "[start]>▸2024-01-01", "date is needed"),
        ('[start]>"01/02/2024"', '[start]>▸"01/02', "date is needed"),
        ("ROUND([a],1,5)", "ROUND([a],1,▸5)", "too many arguments"),
        ("TODAY()-[start]", "▸TODAY()", "every day"),
        ('__import__("os")', "▸__import__", "no function"),
        ("[f]+1", "▸[f]+1", "no column “f”"),
        ("(" * 99 + "1" + ")" * 99, "(▸(", "too deeply nested"),
        ("1" + "+1" * 900, "+▸1", "too long"),
    ],
)
def test_a_mistake_is_pointed_at(formula, place, cause):
    with pytest.raises(engine.DataError) as raised:
        computed(formula)
    assert place in str(raised.value)
    assert cause in str(raised.value)


PIECES = ["[a]", "[code]", "[start]", "[clock]", "1", "1e999", '"x"', '""', "TRUE", *"+-*/^&%=<>(),'[ "]
PIECES += ["IF(", "AND(", "LEFT(", "MID(", "DATE(", "ROUND(", "YEAR(", "MIN(", "IFERROR(", "DATEDIF("]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map("".join))
def test_any_text_is_either_a_formula_or_a_plain_error(formula):
    try:
        assert len(add_step(TABLE, FormulaColumn("f", formula)).column("f")) == 3
    except engine.DataError as error:
        assert "▸" in str(error)  # noqa: PT017


@given(st.text("ab[]'#@\" (", min_size=1, max_size=6).map(lambda name: " ".join(name.split())).filter(bool))
def test_any_name_can_be_referred_to(name):
    table = table_of(**{name: [1, 2], "y": ["p", "q"]})
    assert computed(f"{column_reference(name)}*2", table) == "2|4"
