"""Builds the checks that tell a live spreadsheet when edited data would change the tree."""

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


def build_split_check(calculation: NodeCalculation) -> LiveCheck:
    """Build the check that the node would still make the same split."""
    if not _has_plain_rules(calculation.grown) or calculation.ranking.manual_candidate:
        return _build_unchanged_counts_check(
            calculation, [calculation.chosen_candidate, *calculation.ranking.valid_candidates]
        )
    group = calculation.group
    should_be_leaf = (
        CheckComparison(Number(0), ">=", group.impurity),
        CheckComparison(Number(calculation.grown.settings.min_samples_split), ">", group.size),
    )
    return LiveCheck(
        (
            (
                message("Changed: with the edited data this node would be a leaf. Export again."),
                should_be_leaf,
            ),
            (
                message("Changed: with the edited data another split would win. Export again."),
                _compare_rival_splits(calculation),
            ),
            (
                message(
                    "Changed: the edited data has splits not listed here, and one may win. Export again."
                ),
                _detect_unlisted_splits(calculation),
            ),
        ),
        message("OK: this split still wins among those listed."),
    )


def build_leaf_check(calculation: NodeCalculation) -> LiveCheck:
    """Build the check that the node would still be a leaf with the same prediction."""
    if not _has_plain_rules(calculation.grown):
        return _build_unchanged_counts_check(calculation, [])
    tree = calculation.grown.tree
    group = calculation.group
    reason = tree.reason[calculation.node]
    label = int(tree.label[calculation.node])
    if reason == NodeReason.NO_ROWS:
        has_rows = (CheckComparison(group.size, ">", Number(0)),)
        warning = message("Changed: with the edited data some rows come this way. Export again.")
        return LiveCheck(((warning, has_rows),), message("OK: this leaf still has no rows."))
    could_split: tuple[CheckComparison, ...] = ()
    if reason == NodeReason.PURE:
        could_split = (CheckComparison(group.impurity, ">", Number(0)),)
    elif reason == NodeReason.TOO_FEW_ROWS:
        could_split = (
            CheckComparison(group.size, ">=", Number(calculation.grown.settings.min_samples_split)),
        )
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
                _compare_with_winner(list(group.counts), label),
            ),
        ),
        message("OK: this leaf still gives the same class."),
    )


def _has_plain_rules(grown: GrownTree) -> bool:
    """Return whether the scores in the working are all that decides a node."""
    settings = grown.settings
    limits = (settings.limits_branch_size, settings.min_gain, settings.min_impurity, settings.max_leaves)
    rules = (
        settings.needs_average_gain,
        settings.has_threshold_penalty,
        settings.value_tolerance,
        not settings.split_without_gain,
    )
    has_other_inputs = (
        settings.is_regression or grown.criterion.class_weights is not None or grown.random_draws
    )
    return not (any(limits) or any(rules) or has_other_inputs)


def _build_unchanged_counts_check(
    calculation: NodeCalculation, candidates: list[CandidateFeature]
) -> LiveCheck:
    """Build a check that reports any change in the counts, for a node that the sheet cannot decide again."""
    groups = [
        calculation.group,
        *(branch for candidate in candidates for branch in calculation.calculate_split(candidate).branches),
    ]
    results = [result for group in groups for result in (group.counts or group.statistics)]
    changed = [CheckComparison(result, "<>", Number(result.value)) for result in results]
    warning = message("Changed: the rows at this node were edited, so the tree may differ. Export again.")
    if candidates:
        changed += _detect_unlisted_splits(calculation)
    return LiveCheck(((warning, tuple(changed)),), message("OK: the counts at this node are as exported."))


def _compare_with_winner(scores: list[Result], winner: int) -> tuple[CheckComparison, ...]:
    """Return comparisons that hold if another score beats the one at index `winner`.

    `scores` are in tie order: an earlier one wins by drawing level, and a later one only by passing.
    """
    earlier = tuple(scores[:winner])
    later = tuple(scores[winner + 1 :])
    comparisons = []
    if earlier:
        comparisons.append(CheckComparison(Largest(earlier), ">=", scores[winner]))
    if later:
        comparisons.append(CheckComparison(Largest(later), ">", scores[winner]))
    return tuple(comparisons)


def _compare_rival_splits(calculation: NodeCalculation) -> tuple[CheckComparison, ...]:
    formulas = calculation.formulas
    chosen = calculation.chosen_candidate
    in_two_rounds = (
        calculation.grown.settings.uses_gain_ratio
        and not calculation.grown.settings.picks_thresholds_by_ratio
    )
    comparisons: list[CheckComparison] = []
    scores: list[Result] = []
    winner = 0
    for candidate in calculation.ranking.eligible_candidates:
        options = calculation.printed_options(candidate)
        if in_two_rounds:  # each column enters only its best by gain
            gains = [calculation.calculate_split(candidate, option).gain for option in options]
            comparisons += _compare_with_winner(gains, options.index(candidate.best_option))
            options = [candidate.best_option]
        if candidate is chosen:
            winner = len(scores) + options.index(chosen.best_option)
        scores += [formulas.score(calculation.calculate_split(candidate, option)) for option in options]
    return (*comparisons, *_compare_with_winner(scores, winner))


def _detect_unlisted_splits(calculation: NodeCalculation) -> tuple[CheckComparison, ...]:
    """Return comparisons that hold if the edited data may have splits that the working does not list.

    New numbers bring new thresholds, and new categories new branches, with no cells to be scored in.
    """
    data = calculation.grown.data
    group = calculation.group
    samples = calculation.ranking.samples
    conditions = (*group.conditions, Condition(data.schema.target, Relation.NOT_MISSING))
    comparisons = []
    for feature_index, feature in enumerate(data.schema.features):
        if feature.is_numeric:
            key = f"{calculation.key}/input{feature_index}/total"
            values = data.x[feature_index, samples.rows] * samples.effective_weights
            total = Total(math.fsum(values[~np.isnan(values)].tolist()), feature.name, conditions)
            fingerprint = Result(key, function_call("Sum", text_run(feature.name)), total)
            comparisons.append(CheckComparison(fingerprint, "<>", Number(total.value)))
        elif _has_plain_rules(calculation.grown):
            listed = _count_listed_rows(calculation, feature_index, conditions)
            if listed is not None:
                comparisons.append(CheckComparison(listed, "<>", group.size))
    return tuple(comparisons)


def _count_listed_rows(
    calculation: NodeCalculation, feature_index: int, conditions: tuple[Condition, ...]
) -> Expr | None:
    """Return an expression that counts the node's rows whose category the working mentions.

    Return None if the working prints only some of the feature's options.
    """
    data = calculation.grown.data
    samples = calculation.ranking.samples
    feature = data.schema.features[feature_index]
    values = data.x[feature_index, samples.rows]
    if feature_index in calculation.ranking.tried_features:
        candidate = calculation.ranking.candidate(feature_index)
        shares_missing = candidate.has_missing and candidate.settings.share_gaps
        if len(candidate) and candidate.split_kind is SplitKind.MULTIWAY and not shares_missing:
            return Sum(tuple(branch.size for branch in calculation.calculate_split(candidate).branches))
        if len(candidate) and len(calculation.printed_options(candidate)) < len(candidate):
            return None
    codes, inverse = np.unique(values, return_inverse=True)
    sizes = np.bincount(inverse, samples.effective_weights)
    counts = []
    for number, (code, size) in enumerate(zip(codes.tolist(), sizes.tolist(), strict=True)):
        condition = Condition(feature.name, Relation.MISSING)
        if not math.isnan(code):
            condition = Condition(
                feature.name, Relation.IS, Operand(feature.name, feature.format_value(code))
            )
        key = f"{calculation.key}/input{feature_index}/value{number}"
        counts.append(
            Result(
                key,
                cardinality(text_run(condition.phrase())),
                Count(size, (*conditions, condition)),
                is_count=True,
            )
        )
    return Sum(tuple(counts))
