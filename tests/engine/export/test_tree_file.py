import json
import shutil
import subprocess

import numpy as np
import pytest

import engine
from engine.export.tree_file import export_tree
from tests.support.databases import columns_of, selected
from tests.support.tables import ROOT, example, hard_case, output, table_of

AWKWARD = {
    'a "b"; --': ["it's", "'); DROP TABLE cases; --", "x\\N & <y>", None, "华北"] * 2,
    "y": ["o'k", '"no"', "是", "o'k", '"no"'] * 2,
}


def written(model, path):
    export_tree(model, output(path), renderer=None)
    return path.read_text("utf-8")


@pytest.mark.parametrize(("method", "preset"), [("id3", None), ("c45", None), ("c45", "j48"), ("cart", None)])
def test_sqlite_gives_the_models_answers_on_rows_with_gaps(tmp_path, method, preset):
    votes = columns_of(example("votes"))
    random = np.random.default_rng(0)
    votes |= {name: [None if random.random() < 0.2 else v for v in votes[name]] for name in list(votes)[:-1]}
    table = table_of(**votes)
    model = engine.train(table.take(range(150)), method, preset=preset)
    assert selected(written(model, tmp_path / "t.sql"), votes) == list(model.predict(table))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "target"), [("hard-cases/deep-tree.csv", "side"), ("churn.xlsx", "Monthly fee")]
)
def test_sql_for_a_deep_tree_and_for_a_number_with_dates(tmp_path, file, target):
    table = engine.read_table(ROOT / "tests" / "data" / file).take(range(1500))
    table = table.with_role("Signup", "input") if "Signup" in table.names else table
    model = engine.train(table, "cart", target=target)
    assert selected(written(model, tmp_path / "t.sql"), columns_of(table)) == pytest.approx(
        list(model.predict(table))
    )


def test_text_stays_text_in_sql(tmp_path):
    assert (
        selected(written(engine.train(table_of(**AWKWARD), "id3"), tmp_path / "t.sql"), AWKWARD)
        == AWKWARD["y"]
    )


@pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")
def test_graphviz_draws_the_words_as_they_were_typed(tmp_path):
    written(engine.train(table_of(**AWKWARD), "id3"), tmp_path / "t.dot")
    graph = json.loads(
        subprocess.run(["dot", "-Tjson", tmp_path / "t.dot"], capture_output=True, check=True).stdout
    )
    nodes, edges = (
        [next(op["text"] for op in part["_ldraw_"] if op["op"] == "T") for part in graph[kind]]
        for kind in ("objects", "edges")
    )
    assert nodes == ['a "b"; --', "o'k", '"no"', "是", '"no"', "o'k"]
    assert edges == ["it's", "'); DROP TABLE cases; --", "x\\N & <y>", "华北", "(blank)"]


def test_a_single_leaf_is_a_constant(tmp_path):
    assert written(engine.train(hard_case("only-constant-columns"), "cart"), tmp_path / "t.sql") == "'low'\n"


def test_an_unknown_ending_is_refused_with_those_that_work(tmp_path):
    with pytest.raises(engine.DataError, match=r"\.png, \.svg, \.pdf, \.dot, \.sql"):
        written(engine.train(example("weather"), "id3"), tmp_path / "t.jpg")
