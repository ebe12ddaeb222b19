import pytest

import engine
from engine.formatting import format_exact, format_rounded
from engine.working.render.text import align_columns
from tests.support.tables import example, table_of


@pytest.mark.parametrize(
    ("value", "decimals", "shown"),
    [
        (0.0625, 3, "0.063"),
        (2.675, 2, "2.68"),
        (-1e-17, 3, "0.000"),
        (0.5, 0, "1"),
        (0.94028595867, 6, "0.940286"),
    ],
)
def test_rounding_is_the_schools(value, decimals, shown):
    assert format_rounded(value, decimals) == shown


def test_values_from_the_data_keep_their_digits():
    assert [format_exact(value) for value in (3.0, -0.0, 100000001.5, 1e-9)] == [
        "3",
        "0",
        "100000001.5",
        "1e-09",
    ]


def test_latex_has_real_fractions():
    latex = engine.train(example("weather"), "id3").explain().latex(decimals=2)
    assert r"&= -\frac{5}{14}\cdot \operatorname{log}_{2} \frac{5}{14} - \frac{9}{14}" in latex
    assert "&= 0.94\n" in latex


def test_the_users_text_stays_text_in_latex():
    table = table_of(**{"50%_{x}": [r"\input", "a&b"], "y": ["$", "#"]})
    latex = engine.train(table, "id3").explain().latex()
    assert r"\text{50}{\%}{\_}{\{}\text{x}{\}}" in latex
    assert r"\textbackslash{}input & 1 & 0" in latex
    assert r"\input" not in latex


def test_chinese_text_lines_up():
    assert align_columns([["天气", "1"], ["sun", "22"]], [False, True]) == "天气   1\nsun   22"
