"""The steps at one node: its rows, each candidate column, then the choice."""

from functools import partial

import numpy as np

from engine.arrays import IntArray
from engine.formatting import format_exact, format_row_count, format_significant
from engine.messages import ItemList, Message, counted, message, quote_names
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.split import Split, SplitKind
from engine.models.tree.split_ranking import SplitRanking
from engine.models.tree.steps.checks import build_leaf_check, build_split_check
from engine.models.tree.steps.choice_blocks import choice_blocks, explain_low_gain, ranking_blocks
from engine.models.tree.steps.feature_blocks import feature_blocks
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.models.tree.structure import NodeReason, Tree
from engine.working.conditions import describe_conditions
from engine.working.overlays import RegionOverlay, SplitOverlay
from engine.working.step import Formula, Step, StepBlock, StepTable

_MOST_ROWS_NAMED, _MOST_COLUMNS_NAMED = 20, 30
_STOPS_AFTER_TRYING = (NodeReason.LOW_GAIN, NodeReason.NO_SPLIT_ALLOWED)


def count_steps_per_node(tree: Tree) -> IntArray:
    tries_columns = ~tree.is_leaf | np.isin(tree.reason, _STOPS_AFTER_TRYING)
    return np.where(tries_columns, tree.n_candidates + 2, tree.reason != NodeReason.NEVER_GROWN)


def node_step_factory(grown: GrownTree, node: int) -> "partial[Step]":
    conditions = grown.path_conditions(node)
    return partial(
        Step,
        location=describe_conditions(conditions) if node else message("The root: all training rows"),
        node=int(grown.tree.node_id[node]),
        rows=grown.table_rows(node),
        overlays=(RegionOverlay(conditions),),
    )


def node_step(sums: NodeCalculation, turn: int) -> Step:
    grown, node, conditions = sums.grown, sums.node, sums.group.conditions
    number, step = grown.node_name(node), partial(node_step_factory(grown, node), stage=node)

    def marks(split: Split, is_final: bool) -> tuple[RegionOverlay | SplitOverlay, ...]:
        edges = split.conditions()[: None if split.kind is SplitKind.MULTIWAY else 1]
        return (RegionOverlay(conditions), *(SplitOverlay(edge, conditions, is_final) for edge in edges))

    is_leaf = grown.tree.is_leaf[node]
    if not is_leaf or grown.tree.reason[node] in _STOPS_AFTER_TRYING:
        if turn == 0:
            return step(
                message("Node {node}: count the rows", node=number), (*_row_blocks(sums), *_outlook(sums))
            )
        if turn <= len(sums.ranking.tried_features):
            candidate = sums.ranking.candidate(sums.ranking.tried_features[turn - 1])
            title = message("Node {node}: try “{column}”", node=number, column=candidate.feature.name)
            shown = (
                marks(candidate.split(candidate.best_option), False)
                if len(candidate)
                else (RegionOverlay(conditions),)
            )
            return step(title, feature_blocks(sums, candidate), overlays=shown)
    if is_leaf:
        answer = grown.node_prediction(node)
        title = (
            message("Node {node}: a leaf for “{label}”", node=number, label=answer)
            if isinstance(answer, str)
            else message(
                "Node {node}: a leaf that gives {value}", node=number, value=format_significant(answer)
            )
        )
        return step(title, _leaf_blocks(sums), stage=node + 1, check=partial(build_leaf_check, sums))
    split = grown.split(node)
    title = message("Node {node}: split on “{column}”", node=number, column=split.feature.name)
    return step(
        title,
        choice_blocks(sums),
        stage=node + 1,
        overlays=marks(split, True),
        check=partial(build_split_check, sums),
    )


def _row_blocks(sums: NodeCalculation) -> list[StepBlock]:
    grown, group = sums.grown, sums.group
    schema, blocks = grown.data.schema, describe_node_rows(sums)
    if group.mean:
        meaning = message(
            "The variance measures how far their values y of “{target}” lie from their mean ȳ.",
            target=schema.target,
        )
        return [*blocks, meaning, Formula(group.mean), Formula(group.impurity)]
    counted_as = message("Rows")
    if (weights := grown.criterion.class_weights) is not None:
        pairs = [
            message("{name} × {weight}", name=n, weight=format_significant(w))
            for n, w in zip(schema.classes, weights, strict=True)
        ]
        blocks.append(
            message("Each row counts by the weight of its class: {weights}.", weights=ItemList(pairs))
        )
        counted_as = message("Weight")
    counts = StepTable.from_rows(
        [schema.target, *sums.formulas.statistic_titles], [[counted_as, *group.statistics]]
    )
    if grown.settings.uses_entropy:
        meaning = message(
            "The entropy H measures how mixed the classes are; p is each class’s share of the rows."
        )
    else:
        meaning = message(
            "The Gini index measures how mixed the classes are; p is each class’s share of the rows."
        )
    return [*blocks, counts, meaning, Formula(group.impurity)]


def describe_node_rows(sums: NodeCalculation) -> list[StepBlock]:
    data, flow = sums.grown.data, sums.ranking.samples
    blocks: list[StepBlock] = [counted("S is the one row here.", "S is the {n} rows here.", len(flow))]
    if len(flow) <= _MOST_ROWS_NAMED:
        names = [
            name if weight == 1 else message("{name} × {weight}", name=name, weight=weight)
            for name, weight in zip(
                data.table.row_labels(data.rows[flow.rows].tolist()),
                flow.effective_weights.tolist(),
                strict=True,
            )
        ]
        listed = ItemList(names, _MOST_ROWS_NAMED)
        blocks = [
            counted(
                "S is the one row here: {names}.", "S is the {n} rows here: {names}.", len(flow), names=listed
            )
        ]
    if parts := np.count_nonzero(flow.effective_weights < 1):
        blocks.append(
            counted(
                "One was blank in a column above, so only a part of it is here. "
                "In all they count as {rows} rows.",
                "{n} were blank in a column above, so only a part of each is here. "
                "In all they count as {rows} rows.",
                int(parts),
                rows=format_row_count(flow.effective_weights.sum()),
            )
        )
    return blocks


def describe_drawn_features(contest: SplitRanking) -> list[Message]:
    names, lots = contest.grown.data.schema.feature_names, contest.grown.random_draws
    if lots is None or not lots.draws_features:
        return []
    first = next(lots.feature_rounds(contest.node))
    said = counted(
        "One of the {columns} columns is drawn at random for this node: {names}.",
        "{n} of the {columns} columns are drawn at random for this node: {names}.",
        len(first),
        columns=len(names),
        names=quote_names((names[place] for place in first), _MOST_COLUMNS_NAMED),
    )
    more = quote_names((names[place] for place in contest.drawn_features[len(first) :]), _MOST_COLUMNS_NAMED)
    return [
        said,
        *[message("That gives no split, so more are drawn: {names}.", names=more)] * bool(more.items),
    ]


def _outlook(sums: NodeCalculation) -> list[StepBlock]:
    names, contest = sums.grown.data.schema.feature_names, sums.ranking
    tried = quote_names(names[place] for place in contest.tried_features)
    blocks: list[StepBlock] = [*describe_drawn_features(sums.ranking)]
    blocks += [
        counted(
            "The values differ, and one column can split them: {names}.",
            "The values differ, so each of {n} columns is tried: {names}.",
            len(contest.tried_features),
            names=tried,
        )
        if sums.grown.settings.is_regression
        else counted(
            "The classes are mixed, and one column can split them: {names}.",
            "The classes are mixed, so each of {n} columns is tried: {names}.",
            len(contest.tried_features),
            names=tried,
        )
    ] * bool(contest.tried_features)
    if constant := [
        names[place] for place in sorted(contest.drawn_features) if place not in contest.varying_features
    ]:
        blocks.append(
            counted(
                "{names} has only one value here, so it is not a candidate.",
                "{names} have only one value each here, so they are not candidates.",
                len(constant),
                names=quote_names(constant),
            )
        )
    if spent := [
        names[place]
        for place in contest.varying_features
        if place in contest.drawn_features and place not in contest.tried_features
    ]:
        blocks.append(
            message(
                "A number column is used only once on a path. That rules out {names}.",
                names=quote_names(spent),
            )
        )
    return blocks


def _leaf_blocks(sums: NodeCalculation) -> tuple[StepBlock, ...]:
    reason, answer = NodeReason(sums.grown.tree.reason[sums.node]), sums.grown.node_prediction(sums.node)
    if reason is NodeReason.NO_ROWS:
        if isinstance(answer, float):
            return (
                message(
                    "No row comes this way, so the leaf gives what its parent would, {value}.", value=answer
                ),
            )
        return (
            message(
                "No row comes this way, so the leaf takes the commonest class of its parent, “{label}”.",
                label=answer,
            ),
        )
    if reason is NodeReason.PURE:
        if isinstance(answer, float):
            return (
                *describe_node_rows(sums),
                message(
                    "Every row here has the value {value}, so there is nothing left to split.",
                    value=format_exact(answer),
                ),
            )
        return (
            *_row_blocks(sums),
            message("Every row here is “{label}”, so there is nothing left to split.", label=answer),
        )
    lead = ranking_blocks(sums, None) if reason in _STOPS_AFTER_TRYING else _row_blocks(sums)
    return (*lead, _why_it_stopped(reason, sums), explain_leaf_prediction(sums.grown, sums.node))


def explain_leaf_prediction(grown: GrownTree, node: int) -> Message:
    answer, counts = grown.node_prediction(node), grown.tree.weighted_counts[node]
    if isinstance(answer, float) and grown.settings.leaf_value == "median":
        return message("The leaf gives the median of its rows, {value}.", value=answer)
    if isinstance(answer, float):
        return message("The leaf gives the mean of its rows, {value}.", value=answer)
    if np.isclose(counts, counts.max(), rtol=1e-12, atol=0).sum() > 1:
        return message(
            "The commonest classes are level, so the leaf takes the first of them in the table, “{label}”.",
            label=answer,
        )
    if grown.criterion.class_weights is not None:
        return message("The leaf takes the class with the most weight, “{label}”.", label=answer)
    return message("The leaf takes the commonest class, “{label}”.", label=answer)


def _why_it_stopped(reason: NodeReason, sums: NodeCalculation) -> Message:
    settings = sums.grown.settings
    if reason is NodeReason.LOW_GAIN:
        return explain_low_gain(sums)
    if reason is NodeReason.NO_CANDIDATE and sums.ranking.varying_features:
        return message("Growth stops here: the only columns that vary are numbers that were used above.")
    return {
        NodeReason.MANUAL: message("This node was made a leaf by hand."),
        NodeReason.DEPTH_LIMIT: message(
            "Growth stops here: the depth limit is {depth}.", depth=settings.max_depth
        ),
        NodeReason.TOO_FEW_ROWS: message(
            "Growth stops here: a node needs at least {rows} rows to be split.",
            rows=settings.min_samples_split,
        ),
        NodeReason.LOW_IMPURITY: message(
            "Growth stops here: a node needs an impurity of {least} to be split.",
            least=format_exact(settings.min_impurity),
        ),
        NodeReason.NO_CANDIDATE: message(
            "Growth stops here: these rows agree in every input, so no column can split them."
        ),
        NodeReason.NO_SPLIT_ALLOWED: message("Growth stops here: no column has a split that may compete."),
        NodeReason.LEAF_LIMIT: message(
            "Growth stops here: the leaf limit is {leaves}, and the splits with "
            "the largest rows × gain came first.",
            leaves=settings.max_leaves,
        ),
        NodeReason.SAME_LABEL_LEAVES: message(
            "This node was split, but all its leaves gave the same class, so they are merged."
        ),
        NodeReason.NO_ERROR_REDUCTION: message(
            "This node was split, but its leaves got no more rows right, so the split is undone."
        ),
    }[reason]
