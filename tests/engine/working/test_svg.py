from xml.etree import ElementTree

import engine
from tests.support.tables import example, hard_case, table_of


def texts_in(model):
    picture = ElementTree.fromstring(model._repr_svg_())
    return [element.text for element in picture.iterfind(".//{*}text")]


def test_the_weather_tree_shows_every_node_and_branch():
    assert texts_in(engine.train(example("weather"), "id3")) == [
        *("outlook", "14 rows"),
        *("sunny", "humidity", "5 rows", "overcast", "yes", "4 rows", "rainy", "wind", "5 rows"),
        *(
            "high",
            "no",
            "3 rows",
            "normal",
            "yes",
            "2 rows",
            "weak",
            "yes",
            "3 rows",
            "strong",
            "no",
            "2 rows",
        ),
    ]


def test_markup_in_the_data_stays_text():
    table = table_of(**{"<b>&amp;": ["</text>", 'a\x0b"b'], "y": ["<script>", "<=50K"]})
    assert {"<b>&amp;", "</text>", 'a "b', "<script>", "<=50K"} <= set(texts_in(engine.train(table, "id3")))


def test_a_deep_tree_is_cut_short_and_says_so():
    model = engine.train(hard_case("deep-tree").with_role("position", "input"), "cart")
    assert texts_in(model)[-1].startswith("Only the first 15 of the tree’s 2,999 nodes are shown.")


def test_a_wide_tree_is_cut_short_and_says_so():
    model = engine.train(table_of(x=[f"v{row}" for row in range(100)], y=["a", "b"] * 50), "id3")
    assert texts_in(model)[-1].startswith("Only the first 63 of the tree’s 101 nodes are shown.")


def test_a_lone_leaf_is_drawn():
    assert texts_in(engine.train(hard_case("only-constant-columns"), "cart")) == ["low", "7 of 12"]
