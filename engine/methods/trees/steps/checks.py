"""How a live copy of the working notices that edited data would grow another tree."""

import math

import numpy as np

from engine.messages import message
from engine.methods.trees.candidates import Candidate
from engine.methods.trees.grown import GrownTree
from engine.methods.trees.split import Test
from engine.methods.trees.steps.node_sums import NodeSums
from engine.methods.trees.tree import Reason
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import Count, Expr, Largest, Number, Result, Sum, Total
from engine.working.notation import call, size_of, words
from engine.working.step import Check, Comparison


def split_check(sums: NodeSums) -> Check:
    if not _has_plain_rules(sums.grown) or sums.contest.by_hand:
        return _unedited(sums, [sums.chosen, *sums.contest.offered])
    group = sums.group
    should_be_leaf = (
        Comparison(Number(0), ">=", group.impurity),
        Comparison(Number(sums.grown.settings.min_samples_split), ">", group.size),
    )
    return Check(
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


def leaf_check(sums: NodeSums) -> Check:
    if not _has_plain_rules(sums.grown):
        return _unedited(sums, [])
    tree, group = sums.grown.tree, sums.group
    reason, label = tree.reason[sums.node], int(tree.label[sums.node])
    if reason == Reason.NO_ROWS:
        has_rows = (Comparison(group.size, ">", Number(0)),)
        warning = message("Changed: with the edited data some rows come this way. Export again.")
        return Check(((warning, has_rows),), message("OK: this leaf still has no rows."))
    could_split: tuple[Comparison, ...] = ()
    if reason == Reason.PURE:
        could_split = (Comparison(group.impurity, ">", Number(0)),)
    elif reason == Reason.TOO_FEW_ROWS:
        could_split = (Comparison(group.size, ">=", Number(sums.grown.settings.min_samples_split)),)
    elif reason not in (Reason.DEPTH_LIMIT, Reason.CHOSEN_BY_HAND):
        could_split = (Comparison(group.size, "<>", Number(group.size.value)),)
    return Check(
        (
            (
                message("Changed: with the edited data no row comes this way. Export again."),
                (Comparison(Number(0), ">=", group.size),),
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
    limits = (settings.limits_branches, settings.min_gain, settings.min_impurity, settings.max_leaves)
    rules = (settings.needs_average_gain, settings.charges_for_cuts, not settings.split_without_gain)
    return not any(
        (*limits, *rules, settings.is_regression, grown.measure.class_weights is not None, grown.lots)
    )


def _unedited(sums: NodeSums, candidates: list[Candidate]) -> Check:
    """Where the sheet cannot decide the node afresh, any change in its counts is reported."""
    groups = [sums.group, *(branch for candidate in candidates for branch in sums.trial(candidate).branches)]
    figures = [figure for group in groups for figure in (group.counts or group.figures)]
    changed = [Comparison(figure, "<>", Number(figure.value)) for figure in figures]
    warning = message("Changed: the rows at this node were edited, so the tree may differ. Export again.")
    return Check(
        ((warning, (*changed, *(_unlisted(sums) if candidates else ()))),),
        message("OK: the counts at this node are as exported."),
    )


def _overtaken(scores: list[Result], winner: int) -> tuple[Comparison, ...]:
    """`scores` are in tie order: an earlier one wins by drawing level, a later one only by passing."""
    earlier, later = tuple(scores[:winner]), tuple(scores[winner + 1 :])
    return (
        *([Comparison(Largest(earlier), ">=", scores[winner])] if earlier else []),
        *([Comparison(Largest(later), ">", scores[winner])] if later else []),
    )


def _rivals(sums: NodeSums) -> tuple[Comparison, ...]:
    formulas, chosen = sums.formulas, sums.chosen
    in_two_rounds = sums.grown.settings.by_ratio and not sums.grown.settings.cuts_by_ratio
    comparisons: list[Comparison] = []
    scores: list[Result] = []
    winner = 0
    for candidate in sums.contest.in_tie_order:
        options = sums.shortlist(candidate)
        if in_two_rounds:  # each column enters only its best by gain
            gains = [sums.trial(candidate, option).gain for option in options]
            comparisons += _overtaken(gains, options.index(candidate.best))
            options = [candidate.best]
        if candidate is chosen:
            winner = len(scores) + options.index(chosen.best)
        scores += [formulas.score(sums.trial(candidate, option)) for option in options]
    return (*comparisons, *_overtaken(scores, winner))


def _unlisted(sums: NodeSums) -> tuple[Comparison, ...]:
    """New numbers bring new thresholds, and new categories new branches, with no cells to be scored in."""
    data, group, flow = sums.grown.data, sums.group, sums.contest.flow
    here = (*group.conditions, Condition(data.schema.target, Relation.KNOWN))
    comparisons = []
    for place, feature in enumerate(data.schema.features):
        key, values = f"{sums.key}/input{place}", data.x[place, flow.rows] * flow.amounts
        if feature.is_number:
            total = Total(math.fsum(values[~np.isnan(values)].tolist()), feature.name, here)
            fingerprint = Result(f"{key}/total", call("Sum", words(feature.name)), total)
            comparisons.append(Comparison(fingerprint, "<>", Number(total.value)))
        elif _has_plain_rules(sums.grown) and (listed := _rows_listed(sums, place, here)) is not None:
            comparisons.append(Comparison(listed, "<>", group.size))
    return tuple(comparisons)


def _rows_listed(sums: NodeSums, place: int, here: tuple[Condition, ...]) -> Expr | None:
    """How many of the node's rows have a value of this category column that the working mentions."""
    data, flow = sums.grown.data, sums.contest.flow
    feature, values = data.schema.features[place], data.x[place, flow.rows]
    if place in sums.contest.places and len(candidate := sums.contest.candidate(place)):
        if candidate.test is Test.EACH_VALUE and not (candidate.has_gaps and candidate.settings.share_gaps):
            return Sum(tuple(branch.size for branch in sums.trial(candidate).branches))
        if len(sums.shortlist(candidate)) < len(candidate):
            return None
    codes, code_of = np.unique(values, return_inverse=True)
    sizes = np.bincount(code_of, flow.amounts)
    counts = []
    for number, (code, size) in enumerate(zip(codes.tolist(), sizes.tolist(), strict=True)):
        test = Condition(feature.name, Relation.GAP)
        if not math.isnan(code):
            test = Condition(feature.name, Relation.IS, Operand(feature.name, feature.text(code)))
        key = f"{sums.key}/input{place}/value{number}"
        counts.append(Result(key, size_of(words(test.phrase())), Count(size, (*here, test)), is_count=True))
    return Sum(tuple(counts))
