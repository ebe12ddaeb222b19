"""The preset j48 against Weka 3.6.14: its figures, its printed trees, and the program itself."""

import re

import numpy as np
import pytest

import engine
from tests.support import weka
from tests.support.tables import shared, table_of


def j48(name, **settings):
    table = engine.read_table(shared(f"datasets/{name}.csv"))
    target = {"penguins": "species"}.get(name, table.names[-1])
    for column in table.names:
        table = table.with_role(column, "target" if column == target else "input")
    return engine.train(table.with_kind(target, "category"), "c45", preset="j48", settings=settings)


@pytest.mark.parametrize(
    ("name", "pruning", "leaves", "size", "root", "threshold", "right"),
    [
        ("iris", "pessimistic", 5, 9, "petal_width", 0.6, 147),
        ("wine", "pessimistic", 5, 9, "flavanoids", 1.57, 176),
        ("breast-cancer", "pessimistic", 13, 25, "worst_area", 880.8, 564),
        ("digits", "pessimistic", 96, 191, "pixel_4_4", 0, 1749),
        ("car", "pessimistic", 131, 182, "safety", None, 1664),
        ("votes", "pessimistic", 6, 11, "physician-fee-freeze", None, 423),
        ("mushroom", "pessimistic", 24, 29, "odor", None, 8124),
        ("penguins", "pessimistic", 9, 15, "flipper_length_mm", 206, 339),
        ("adult", "pessimistic", 564, 710, "capital-gain", 6849, 28607),
        ("iris", "none", 5, 9, "petal_width", 0.6, 147),
        ("car", "none", 134, 186, "safety", None, 1666),
        ("votes", "none", 19, 37, "physician-fee-freeze", None, 426),
        ("penguins", "none", 9, 15, "flipper_length_mm", 206, 339),
    ],
)
def test_wekas_figures(name, pruning, leaves, size, root, threshold, right):
    model = j48(name, pruning=pruning)
    details = model.to_json()
    split = details["nodes"][0]["split"]
    assert (details["leaves"], len(details["nodes"])) == (leaves, size)
    assert (split["feature"], split.get("threshold")) == (root, threshold)
    assert round(engine.evaluate(model, "training").accuracy * len(model.data)) == right


@pytest.mark.parametrize(("kind", "pruning"), [("pruned", "pessimistic"), ("unpruned", "none")])
@pytest.mark.parametrize("name", ["iris", "car", "votes", "penguins"])
def test_wekas_printed_trees(name, kind, pruning):
    printed = weka.printed_branches(shared(f"datasets/j48/{name}-{kind}.txt").read_text())
    assert weka.branches_of(j48(name, pruning=pruning)) == printed


def noisy_columns(seed):
    """Numbers and categories, with gaps. At times one has too many values for the average gain."""
    random, rows = np.random.default_rng(seed), 300
    x = random.normal(size=(5, rows))
    score = x[0] + x[1] * (x[2] > 0) + x[3] + 0.6 * x[4]
    columns = {f"n{i}": (x[i] * 20).round().tolist() for i in (0, 1)}
    columns |= {f"c{i}": [f"v{v}" for v in np.digitize(x[i], [-0.7, 0, 0.9])] for i in (2, 3)}
    if seed in (1, 2):
        columns["many"] = [f"m{v}" for v in random.permutation(rows) % 290]
    for name in ("n1", "c3"):
        columns[name] = [None if random.random() < 0.15 else value for value in columns[name]]
    return columns | {"y": [f"k{v}" for v in np.digitize(score, [-1, 1])]}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "options", "settings"),
    [
        (0, (), {}),
        (1, (), {}),
        (2, ("-U",), {"pruning": "none"}),
        (3, ("-S",), {"subtree_raising": False}),
        (4, ("-C", "0.05"), {"confidence": 0.05}),
        (5, ("-M", "5"), {"min_samples_leaf": 5, "min_samples_split": 10}),
    ],
)
def test_weka_itself_on_noisy_tables(tmp_path, seed, options, settings):
    columns = noisy_columns(seed)
    printed = weka.printed_branches(weka.j48_text(weka.write_arff(columns, tmp_path), *options))
    model = engine.train(table_of(**columns), "c45", preset="j48", settings=settings)
    assert len(printed) > 3
    assert weka.branches_of(model) == printed


def j48_of_file(path, **settings):
    table = engine.read_table(path)
    for name in table.names:
        table = table.with_role(name, "target" if name == table.names[-1] else "input")
    return engine.train(table, "c45", preset="j48", settings=settings)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["breast-cancer", "credit-g", "soybean", "labor", "glass", "ionosphere"])
def test_wekas_own_examples(name):
    printed = weka.j48_text(path := weka.EXAMPLES / f"{name}.arff")
    titles = ("Number of Leaves", "Size of the tree", "Correctly Classified Instances")
    leaves, size, right = (int(re.search(title + r"\D+(\d+)", printed)[1]) for title in titles)
    model = j48_of_file(path)
    assert (model.to_json()["leaves"], len(model.to_json()["nodes"])) == (leaves, size)
    assert round(engine.evaluate(model, "training").accuracy * len(model.data)) == right


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 3, 4])
def test_declared_categories_and_classes_count_whether_used_or_not(tmp_path, seed):
    declared = {"c2": ["v3", "unused", "v1", "v0", "v2"], "y": ["k2", "spare", "k0", "k1", "none", "other"]}
    path = weka.write_arff(noisy_columns(seed), tmp_path, **declared)
    printed = weka.printed_branches(weka.j48_text(path, "-U"))
    assert "unused" in [branch[2] for branch in printed]
    assert weka.branches_of(j48_of_file(path, pruning="none")) == printed


@pytest.mark.parametrize("classes", [["no", "yes"], ["yes", "no"]])
def test_a_tied_leaf_takes_the_class_that_is_declared_first(tmp_path, classes):
    columns = {"x": list("aaaabbbbcc"), "y": ["no"] * 4 + ["yes"] * 4 + ["no", "yes"]}
    path = weka.write_arff(columns, tmp_path, x="dcba", y=classes)
    model = j48_of_file(path)
    assert weka.branches_of(model) == weka.printed_branches(weka.j48_text(path))
    assert f"the first in their order, “{classes[0]}”" in model.explain().text()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 3, 4])
def test_weka_makes_no_cut_between_close_values(tmp_path, seed):
    columns = noisy_columns(seed)
    columns["n0"] = [round(value * 4e-6, 6) for value in columns["n0"]]
    path = weka.write_arff(columns, tmp_path)
    printed = weka.printed_branches(weka.j48_text(path, "-U"))
    model = j48_of_file(path, pruning="none")
    assert weka.branches_of(model) == printed
    assert weka.branches_of(j48_of_file(path, pruning="none", value_tolerance=0)) != printed
    assert "left out, as numbers within 1e-05 of each other count as equal" in model.explain().text()
