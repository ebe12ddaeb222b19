"""The working of one boosted tree: how each node was split, and how a case goes down it."""

from functools import partial

import numpy as np

from engine.arrays import argsort_smallest
from engine.data.table import Table
from engine.formatting import format_significant
from engine.messages import message
from engine.models.boosting.binning import PackedResiduals
from engine.models.boosting.booster import TreeFit
from engine.models.boosting.search import GroupSearch, NodeTotals
from engine.models.boosting.steps.results import TreeResults
from engine.models.boosting.steps.rounds import residuals_step
from engine.models.common.step_parts import COLUMN_HEADING, MAX_FORMULAS
from engine.models.tree.steps.growth import node_step_factory
from engine.models.tree.steps.prediction import build_prediction_working
from engine.working.expr import Difference, Expr, Number, Ratio, Result, Square, Sum, given_result
from engine.working.notation import TextRun
from engine.working.step import CheckComparison, Formula, LiveCheck, Step, StepBlock, StepCell, StepTable
from engine.working.working import Working

_GAIN = message("Gain")


def build_growth_working(fit: TreeFit) -> Working:
    """Return a step for the residuals, and then one for each node."""
    results = TreeResults(fit)
    return Working(
        len(fit.grown.tree) + 1,
        lambda index: (
            _node_step(results, index - 1) if index else residuals_step(results, is_in_rounds=False)
        ),
        lambda node: node + 1,
    )


def build_path_working(fit: TreeFit, case: Table) -> Working:
    """Return the steps of a case down the tree, which end at its leaf's value."""
    path = build_prediction_working(fit.grown, case)

    def step(index: int) -> Step:
        if index < len(path) - 1:
            return path.step(index)
        leaf = fit.find_leaves(fit.booster.data.schema.encode(case)).item()
        return _node_step(TreeResults(fit), leaf)

    return Working(len(path), step, path.first_step_for_node)


def _node_step(results: TreeResults, node: int) -> Step:
    grown = results.fit.grown
    make_step = partial(node_step_factory(grown, node), check=partial(_check_size, results, node))
    number = grown.node_name(node)
    if grown.tree.is_leaf[node]:
        if grown.tree.depth[node] == results.fit.booster.settings.max_depth:
            reason = message("The depth limit is reached, so this node is a leaf.")
        else:
            reason = message("No allowed split has a gain, so this node is a leaf.")
        value = format_significant(results.fit.values[node])
        title = message("Node {node}: a leaf with the value {value}", node=number, value=value)
        ratio = Ratio(results.residual_sum(node), results.size(node))
        mean = Result(f"mean{node}", (TextRun(message("Mean residual")),), ratio)
        return make_step(title, (reason, Formula(mean), results.leaf_rule(), *results.leaf_formulas(node)))
    title = message("Node {node}: ask “{column}”", node=number, column=grown.split(node).feature.name)
    return make_step(title, (*_candidate_blocks(results, node), *_split_blocks(results, node)))


def _check_size(results: TreeResults, node: int) -> LiveCheck:
    size = results.size(node)
    warning = message("Other rows reach this node now, so the model must be trained again.")
    return LiveCheck(
        ((warning, (CheckComparison(size, "<>", Number(size.value)),)),),
        message("As many rows reach this node as in training. The residuals are those of the export."),
    )


def _split_blocks(results: TreeResults, node: int) -> list[StepBlock]:
    """Return the two sides of a node's split, and the formula of its gain."""
    grown = results.fit.grown
    left, right = grown.tree.children(node)

    def term(at: int, side: str = "") -> Expr:
        return Ratio(Square(results.residual_sum(at, side)), results.size(at, side))

    gain = Difference(Sum((term(left, "1"), term(right, "2"))), term(node))
    rows: list[list[StepCell]] = [
        [grown.branch_condition(child).phrase(), results.size(child), results.residual_sum(child)]
        for child in (left, right)
    ]
    return [
        StepTable.from_rows([message("Branch"), "n", "S"], rows),
        Formula(Result(f"gain{results.fit.index}/{node}", (TextRun(_GAIN),), gain)),
    ]


def _candidate_blocks(results: TreeResults, node: int) -> list[StepBlock]:
    """Repeat the search at one node, and return a table of the best columns' gains."""
    booster = results.fit.booster
    binned = booster.binned
    rows = results.rows_at(node)
    residuals = results.fit.residuals[rows]
    totals = NodeTotals(*np.array([[len(rows)], [residuals.sum()], [residuals @ residuals]]))
    rules = booster.settings.split_rules(len(booster.rows.all_data))
    gains, penalties = np.zeros((2, len(binned.features)))
    packed = PackedResiduals.from_residuals(residuals)
    for group in binned.groups:
        histograms = group.histograms(rows, None, packed.terms, 1)
        search = GroupSearch(group, histograms, packed, totals, rules)
        gains[group.features] = search.best_gains[0]
        penalties[group.features] = search.penalties[0]
    chosen = int(results.fit.grown.tree.feature[node])
    ranked = argsort_smallest(penalties - gains, min(len(gains), MAX_FORMULAS)).tolist()
    shown = list(dict.fromkeys([chosen, *ranked]))
    has_penalties = bool(penalties[shown].any())

    def table_row(feature: int) -> list[StepCell]:
        gain = given_result(f"best{node}/{feature}", (), gains[feature])
        penalty = given_result(f"penalty{node}/{feature}", (), penalties[feature])
        net = Result(f"net{node}/{feature}", (), Difference(gain, penalty))
        return [binned.features[feature].name, gain, *([penalty, net] if has_penalties else [])]

    headings = [COLUMN_HEADING, _GAIN]
    if has_penalties:
        headings += [message("Category penalty"), message("Net gain")]
    return [
        message(
            "A split’s gain is the fall in the squared error of the residuals, worked out from each side’s "
            "sum of residuals S and number of rows n. These columns gain most by their best splits."
        ),
        StepTable.from_rows(headings, list(map(table_row, shown)), best=0),
    ]
