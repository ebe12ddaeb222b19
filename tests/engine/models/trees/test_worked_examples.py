"""Every tree of the reference answers, on every intermediate value, in English and in Chinese."""

import pytest

import engine
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.working.step import Formula
from tests.support.worked_examples import Wording, cases_of, close, trained

TREES = cases_of("tree")


def check_candidates(expected, sums, wording):
    contest = sums.ranking
    lists_every_option = "rows" in expected
    trials = [
        sums.calculate_split(candidate, option)
        for candidate in map(contest.candidate, contest.tried_features)
        for option in (range(len(candidate)) if lists_every_option else [candidate.best_option])
    ]
    for wanted, trial in zip(expected["candidates"], trials, strict=True):
        assert trial.split.to_json() == wording.split(wanted)
        assert [[count.value for count in branch.counts] for branch in trial.branches] == wanted["counts"]
        assert [branch.impurity.value for branch in trial.branches] == close(wanted["child_impurities"])
        assert (trial.weighted_impurity.value, trial.gain.value) == close((wanted["after"], wanted["gain"]))
        if "split_info" in wanted:
            assert (trial.split_info.value, trial.gain_ratio.value) == close(
                (wanted["split_info"], wanted["gain_ratio"])
            )
    ties = [candidate.split(option).to_json() for candidate, option in contest.ties]
    ties = [{key: value for key, value in tie.items() if key != "values"} for tie in ties]
    assert (ties if len(ties) > 1 else []) == [wording.split(tie) for tie in expected["ties"]]


@pytest.mark.parametrize(("case", "suffix"), TREES)
def test_every_node(case, suffix):
    wording = Wording(case, suffix)
    _, model = trained(case, wording)
    working, nodes = model.explain(), model.to_json()["nodes"]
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
        step = working.step(working.first_step_for_node(node))
        if "rows" in expected:
            assert [row + 1 for row in step.rows] == expected["rows"]
        if any(expected["counts"]):
            (impurity,) = [block.result for block in step.blocks if isinstance(block, Formula)]
            assert impurity.value == close(expected["impurity"])
        if "split" in expected:
            check_candidates(expected, NodeCalculation(model.grown, node), wording)
            queue += [(child, node, expected["split"]["feature"]) for child in expected["children"]]
    assert len(queue) == len(nodes)


@pytest.mark.parametrize(("case", "suffix"), TREES)
def test_size_and_predictions(case, suffix):
    wording, expected = Wording(case, suffix), case["expected"]
    table, model = trained(case, wording)

    def local(labels):
        return [wording.value(case["target"], label) for label in labels]

    assert (model.to_json()["leaves"], model.to_json()["depth"]) == (expected["leaves"], expected["depth"])
    assert engine.evaluate(model, "training").accuracy == close(expected["train_correct"] / len(model.data))
    if case["test"]:
        tested = table.take([row - 1 for row in case["test"]])
        assert list(model.predict(tested)) == local(expected["test_predictions"])
    for query, label in zip(case["queries"], local(expected.get("query_predictions", [])), strict=True):
        row = {wording.names[name]: wording.value(name, value) for name, value in query.items()}
        assert f"The answer is “{label}”" in model.explain(row).text()
