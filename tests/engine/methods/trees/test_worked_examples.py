"""Every tree of the reference answers, on every intermediate value, in English and in Chinese."""

import csv
import json

import pytest

import engine
from engine.methods.trees.node_sums import NodeSums
from engine.working.step import Formula
from tests.support.tables import SHARED, shared

ANSWERS = SHARED / "worked-examples" / "expected.json"
CASES = json.loads(ANSWERS.read_text("utf-8"))["cases"] if ANSWERS.exists() else []
TREES = [
    pytest.param(case, suffix, id=case["id"] + suffix)
    for case in CASES
    if case["method"] == "tree"
    for suffix in ("", ".zh")
    if (ANSWERS.parent / case["data"].replace(".csv", f"{suffix}.csv")).exists()
] or [pytest.param(None, "", marks=pytest.mark.skip("../shared/worked-examples is absent"))]


def close(value):
    return pytest.approx(value, rel=1e-9, abs=1e-12)


class Wording:
    """The case's English names and values, as the file in hand has them."""

    def __init__(self, case, suffix):
        self.path = shared("worked-examples/" + case["data"].replace(".csv", f"{suffix}.csv"))
        english, local = (
            list(csv.reader(path.read_text("utf-8").splitlines()))
            for path in (ANSWERS.parent / case["data"], self.path)
        )
        self.names = dict(zip(english[0], local[0], strict=True))
        self._values = {
            (name, a): b
            for row, local_row in zip(english, local, strict=True)
            for name, a, b in zip(english[0], row, local_row, strict=True)
        }

    def value(self, column, value):
        return self._values.get((column, value), value)

    def split(self, split):
        feature = split["feature"]
        local = {"feature": self.names[feature]}
        local |= {
            key: [self.value(feature, v) for v in split[key]] for key in ("values", "left") if key in split
        }
        return local | ({"threshold": close(split["threshold"])} if "threshold" in split else {})


def trained(case, wording):
    table = engine.read_table(wording.path)
    for english, name in wording.names.items():
        is_input = english in case["features"]
        table = table.with_role(
            name, "input" if is_input else "target" if english == case["target"] else "ignored"
        )
        table = table.with_kind(name, "number" if english in case["numeric"] else "category")
    overrides = [{**o, "feature": wording.names[o["feature"]]} for o in case["settings"]["overrides"]]
    training = table if case["train"] == "all" else table.take([row - 1 for row in case["train"]])
    method = "cart" if case["settings"]["criterion"] == "gini" else "id3"
    return table, engine.train(training, method, settings=case["settings"] | {"overrides": overrides})


def check_candidates(expected, sums, wording):
    contest = sums.contest
    lists_every_option = "rows" in expected
    trials = [
        sums.trial(candidate, option)
        for candidate in map(contest.candidate, contest.places)
        for option in (range(len(candidate)) if lists_every_option else [candidate.best])
    ]
    for wanted, trial in zip(expected["candidates"], trials, strict=True):
        assert trial.split.as_json() == wording.split(wanted)
        assert [[count.value for count in branch.counts] for branch in trial.branches] == wanted["counts"]
        assert [branch.impurity.value for branch in trial.branches] == close(wanted["child_impurities"])
        assert (trial.after.value, trial.gain.value) == close((wanted["after"], wanted["gain"]))
        if "split_info" in wanted:
            assert (trial.split_info.value, trial.ratio.value) == close(
                (wanted["split_info"], wanted["gain_ratio"])
            )
    ties = [candidate.split(option).as_json() for candidate, option in contest.ties]
    ties = [{key: value for key, value in tie.items() if key != "values"} for tie in ties]
    assert (ties if len(ties) > 1 else []) == [wording.split(tie) for tie in expected["ties"]]


@pytest.mark.parametrize(("case", "suffix"), TREES)
def test_every_node(case, suffix):
    wording = Wording(case, suffix)
    _, model = trained(case, wording)
    working, nodes = model.explain(), model.details()["nodes"]
    assert model.classes == [wording.value(case["target"], name) for name in case["classes"]]
    queue = [(case["expected"]["tree"], None, None)]
    for node, (expected, parent, asked) in enumerate(queue):
        assert nodes[node] == {
            "parent": parent,
            "branch": wording.value(asked, expected["branch"]),
            "counts": expected["counts"],
            "label": wording.value(case["target"], expected["label"]),
            "split": wording.split(expected["split"]) if "split" in expected else None,
        }
        step = working.step(working.first_step_of(node))
        if "rows" in expected:
            assert [row + 1 for row in step.rows] == expected["rows"]
        if any(expected["counts"]):
            (impurity,) = [block.result for block in step.blocks if isinstance(block, Formula)]
            assert impurity.value == close(expected["impurity"])
        if "split" in expected:
            check_candidates(expected, NodeSums(model.grown, node), wording)
            queue += [(child, node, expected["split"]["feature"]) for child in expected["children"]]
    assert len(queue) == len(nodes)


@pytest.mark.parametrize(("case", "suffix"), TREES)
def test_size_and_predictions(case, suffix):
    wording, expected = Wording(case, suffix), case["expected"]
    table, model = trained(case, wording)

    def local(labels):
        return [wording.value(case["target"], label) for label in labels]

    assert (model.details()["leaves"], model.details()["depth"]) == (expected["leaves"], expected["depth"])
    assert engine.evaluate(model, "training").accuracy == close(expected["train_correct"] / len(model.data))
    if case["test"]:
        tested = table.take([row - 1 for row in case["test"]])
        assert list(model.predict(tested)) == local(expected["test_predictions"])
    for query, label in zip(case["queries"], local(expected.get("query_predictions", [])), strict=True):
        row = {wording.names[name]: wording.value(name, value) for name, value in query.items()}
        assert f"The answer is “{label}”" in model.explain(row).text()
