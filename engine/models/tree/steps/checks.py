"""How a live copy of the working notices that edited data would grow another tree."""

import math

import numpy as np

from engine.messages import message
from engine.models.tree.candidates import CandidateFeature
from engine.models.tree.grown_tree import GrownTree
from engine.models.tree.split import SplitKind
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.models.tree.structure import NodeReason
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import Count, Expr, Largest, Number, Result, Sum, Total
from engine.working.notation import cardinality, function_call, text_run
from engine.working.step import CheckComparison, LiveCheck


def build_split_check(sums: NodeCalculation) -> LiveCheck:
    if not _has_plain_rules(sums.grown) or sums.ranking.manual_candidate:
        return _unedited(sums, [sums.chosen_candidate, *sums.ranking.valid_candidates])
    group = sums.group
    should_be_leaf = (
        CheckComparison(Number(0), ">=", group.impurity),
        CheckComparison(Number(sums.grown.settings.min_samples_split), ">", group.size),
    )
    return LiveCheck(
        (
            (
                message("Changed: with the edited data this node would be a leaf. Export again."),
                should_be_leaf,
            ),
            (message("Changed: with the edited data another split would win. Export again."), _rivals(sums)),
            (
                message(
                    "Changed: the edited data has splits not listed here, and one may win. Export again."
                ),
                _unlisted(sums),
            ),
        ),
        message("OK: this split still wins among those listed."),
    )


def build_leaf_check(sums: NodeCalculation) -> LiveCheck:
    if not _has_plain_rules(sums.grown):
        return _unedited(sums, [])
    tree, group = sums.grown.tree, sums.group
    reason, label = tree.reason[sums.node], int(tree.label[sums.node])
    if reason == NodeReason.NO_ROWS:
        has_rows = (CheckComparison(group.size, ">", Number(0)),)
        warning = message("Changed: with the edited data some rows come this way. Export again.")
        return LiveCheck(((warning, has_rows),), message("OK: this leaf still has no rows."))
    could_split: tuple[CheckComparison, ...] = ()
    if reason == NodeReason.PURE:
        could_split = (CheckComparison(group.impurity, ">", Number(0)),)
    elif reason == NodeReason.TOO_FEW_ROWS:
        could_split = (CheckComparison(group.size, ">=", Number(sums.grown.settings.min_samples_split)),)
    elif reason not in (NodeReason.DEPTH_LIMIT, NodeReason.MANUAL):
        could_split = (CheckComparison(group.size, "<>", Number(group.size.value)),)
    return LiveCheck(
        (
            (
                message("Changed: with the edited data no row comes this way. Export again."),
                (CheckComparison(Number(0), ">=", group.size),),
            ),
            (message("Changed: with the edited data this leaf may be split. Export again."), could_split),
            (
                message("Changed: with the edited data this leaf would give another class. Export again."),
                _overtaken(list(group.counts), label),
            ),
        ),
        message("OK: this leaf still gives the same class."),
    )


def _has_plain_rules(grown: GrownTree) -> bool:
    """Whether the scores on the page are all that decides a node."""
    settings = grown.settings
    limits = (settings.limits_branch_size, settings.min_gain, settings.min_impurity, settings.max_leaves)
    rules = (settings.needs_average_gain, settings.has_threshold_penalty, not settings.split_without_gain)
    return not any(
        (
            *limits,
            *rules,
            settings.is_regression,
            grown.criterion.class_weights is not None,
            grown.random_draws,
        )
    )


def _unedited(sums: NodeCalculation, candidates: list[CandidateFeature]) -> LiveCheck:
    """Where the sheet cannot decide the node afresh, any change in its counts is reported."""
    groups = [
        sums.group,
        *(branch for candidate in candidates for branch in sums.calculate_split(candidate).branches),
    ]
    figures = [figure for group in groups for figure in (group.counts or group.statistics)]
    changed = [CheckComparison(figure, "<>", Number(figure.value)) for figure in figures]
    warning = message("Changed: the rows at this node were edited, so the tree may differ. Export again.")
    return LiveCheck(
        ((warning, (*changed, *(_unlisted(sums) if candidates else ()))),),
        message("OK: the counts at this node are as exported."),
    )


def _overtaken(scores: list[Result], winner: int) -> tuple[CheckComparison, ...]:
    """`scores` are in tie order: an earlier one wins by drawing level, a later one only by passing."""
    earlier, later = tuple(scores[:winner]), tuple(scores[winner + 1 :])
    return (
        *([CheckComparison(Largest(earlier), ">=", scores[winner])] if earlier else []),
        *([CheckComparison(Largest(later), ">", scores[winner])] if later else []),
    )


def _rivals(sums: NodeCalculation) -> tuple[CheckComparison, ...]:
    formulas, chosen = sums.formulas, sums.chosen_candidate
    in_two_rounds = sums.grown.settings.uses_gain_ratio and not sums.grown.settings.picks_thresholds_by_ratio
    comparisons: list[CheckComparison] = []
    scores: list[Result] = []
    winner = 0
    for candidate in sums.ranking.eligible_candidates:
        options = sums.printed_options(candidate)
        if in_two_rounds:  # each column enters only its best by gain
            gains = [sums.calculate_split(candidate, option).gain for option in options]
            comparisons += _overtaken(gains, options.index(candidate.best_option))
            options = [candidate.best_option]
        if candidate is chosen:
            winner = len(scores) + options.index(chosen.best_option)
        scores += [formulas.score(sums.calculate_split(candidate, option)) for option in options]
    return (*comparisons, *_overtaken(scores, winner))


def _unlisted(sums: NodeCalculation) -> tuple[CheckComparison, ...]:
    """New numbers bring new thresholds, and new categories new branches, with no cells to be scored in."""
    data, group, flow = sums.grown.data, sums.group, sums.ranking.samples
    here = (*group.conditions, Condition(data.schema.target, Relation.NOT_MISSING))
    comparisons = []
    for place, feature in enumerate(data.schema.features):
        key, values = f"{sums.key}/input{place}", data.x[place, flow.rows] * flow.effective_weights
        if feature.is_numeric:
            total = Total(math.fsum(values[~np.isnan(values)].tolist()), feature.name, here)
            fingerprint = Result(f"{key}/total", function_call("Sum", text_run(feature.name)), total)
            comparisons.append(CheckComparison(fingerprint, "<>", Number(total.value)))
        elif _has_plain_rules(sums.grown) and (listed := _rows_listed(sums, place, here)) is not None:
            comparisons.append(CheckComparison(listed, "<>", group.size))
    return tuple(comparisons)


def _rows_listed(sums: NodeCalculation, place: int, here: tuple[Condition, ...]) -> Expr | None:
    """How many of the node's rows have a value of this category column that the working mentions."""
    data, flow = sums.grown.data, sums.ranking.samples
    feature, values = data.schema.features[place], data.x[place, flow.rows]
    if place in sums.ranking.tried_features and len(candidate := sums.ranking.candidate(place)):
        if candidate.split_kind is SplitKind.MULTIWAY and not (
            candidate.has_missing and candidate.settings.share_gaps
        ):
            return Sum(tuple(branch.size for branch in sums.calculate_split(candidate).branches))
        if len(sums.printed_options(candidate)) < len(candidate):
            return None
    codes, code_of = np.unique(values, return_inverse=True)
    sizes = np.bincount(code_of, flow.effective_weights)
    counts = []
    for number, (code, size) in enumerate(zip(codes.tolist(), sizes.tolist(), strict=True)):
        test = Condition(feature.name, Relation.MISSING)
        if not math.isnan(code):
            test = Condition(feature.name, Relation.IS, Operand(feature.name, feature.format_value(code)))
        key = f"{sums.key}/input{place}/value{number}"
        counts.append(
            Result(key, cardinality(text_run(test.phrase())), Count(size, (*here, test)), is_count=True)
        )
    return Sum(tuple(counts))
