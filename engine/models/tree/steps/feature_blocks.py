"""The step that tries one column at one node."""

from dataclasses import replace

import numpy as np

from engine.messages import ItemList, Message, counted, join_sentences, message
from engine.models.tree.candidates import CandidateFeature
from engine.models.tree.search.subsets import MAX_EXHAUSTIVE_CATEGORIES
from engine.models.tree.split import SplitKind
from engine.models.tree.steps.formulas import GroupCalculation, SplitCalculation
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.working.chart import Chart, Series
from engine.working.conditions import Condition, Relation
from engine.working.step import ClassCountsCell, Formula, Heading, StepBlock, StepCell, StepTable

_MOST_BRANCH_FORMULAS = 12


def feature_blocks(sums: NodeCalculation, candidate: CandidateFeature) -> tuple[StepBlock, ...]:
    if not len(candidate):
        return (
            *_limits(candidate),
            message("“{column}” offers no split here.", column=candidate.feature.name)
            if candidate.n_too_small
            else message(
                "Blanks aside, “{column}” has only one value here, so it offers no split.",
                column=candidate.feature.name,
            ),
        )
    trial = sums.calculate_split(candidate)
    blocks = (*_search_blocks(sums, candidate, trial), *split_calculation_blocks(sums, trial))
    if not candidate.has_valid_split:
        return (*blocks, message("Nothing is left of the gain, so this column does not compete."))
    return blocks


def _search_blocks(
    sums: NodeCalculation, candidate: CandidateFeature, best: SplitCalculation
) -> list[StepBlock]:
    """How the column's best split was found."""
    first_branch = best.split.conditions()[0].phrase()
    if candidate.split_kind is SplitKind.MULTIWAY:
        return [
            message("Each value of “{column}” gets a branch.", column=candidate.feature.name),
            *_gap_rule(candidate),
        ]
    if (
        (lots := sums.grown.random_draws)
        and lots.draws_splits
        and best.split.kind is not SplitKind.MISSING_VS_REST
    ):
        sides = [message("Rows where it is blank go to the side that gains more.")] * candidate.has_missing
        return [explain_random_split(candidate), *sides]
    if len(candidate) == 1:
        only = message("There is only one way to split here: {test}.", test=first_branch)
        return [*_limits(candidate), only, *(_gap_rule(candidate) if best.non_missing else [])]
    how = _how_it_is_searched(candidate)
    if sums.formulas.classes:
        classes = ItemList(sums.formulas.classes, separator=Message(" : "))
        how.append(message("Rows are counted by class, as {classes}.", classes=classes))
    verdict = message("The best is {test}.", test=first_branch)
    if (ties := len(candidate.tied_options)) > 1:
        verdict = message(
            "{n} are equally good, and the first of them is taken: {test}.", n=ties, test=first_branch
        )
    curve = _curve(sums, candidate) if candidate.feature.is_numeric else []
    return [
        join_sentences(*how),
        *_gap_rule(candidate),
        *_limits(candidate),
        _options_grid(sums, candidate),
        *curve,
        verdict,
    ]


def explain_random_split(candidate: CandidateFeature) -> Message:
    feature, values = candidate.feature, candidate.values
    test = replace(candidate.split(0).conditions()[0], includes_missing=False).phrase()
    if not feature.is_numeric:
        return message(
            "One of the values of “{column}” here is drawn at random: {test}.", column=feature.name, test=test
        )
    return message(
        "A threshold is drawn at random between the least value here, {least}, and the greatest, {most}: "
        "{test}.",
        least=feature.format_value(values[0]),
        most=feature.format_value(values[-1]),
        test=test,
    )


def _how_it_is_searched(candidate: CandidateFeature) -> list[Message]:
    name, settings = candidate.feature.name, candidate.settings
    if candidate.feature.is_numeric and settings.threshold_at == "value":
        return [
            message(
                "A threshold is tried between each two neighbouring values of “{column}”, "
                "and moved from halfway to a value that is in the table.",
                column=name,
            )
        ]
    if candidate.feature.is_numeric:
        return [
            message(
                "A threshold is tried halfway between each two neighbouring values of “{column}”.",
                column=name,
            )
        ]
    if settings.categorical_split != "subsets":
        return [message("Each value of “{column}” is tried against the rest.", column=name)]
    if len(candidate.values) <= MAX_EXHAUSTIVE_CATEGORIES:
        return [message("Every way to part the values of “{column}” in two is tried.", column=name)]
    return [
        message("“{column}” has too many values to try every subset.", column=name),
        message("They are put in order of their mean, and parted at each place.")
        if settings.is_regression
        else message(
            "They are put in order of their share of the commonest class, and parted at each place."
        ),
    ]


def _limits(candidate: CandidateFeature) -> list[StepBlock]:
    if not candidate.n_too_small:
        return []
    least = candidate.min_branch_rows
    return [
        counted(
            "One split is left out, as it would not give two branches {least} rows each.",
            "{n} splits are left out, as they would not give two branches {least} rows each.",
            candidate.n_too_small,
            least=int(least) if least.is_integer() else least,
        )
    ]


def _gap_rule(candidate: CandidateFeature) -> list[StepBlock]:
    if not candidate.has_missing:
        return []
    if candidate.settings.share_gaps:
        return [message("Rows where it is blank are left out of the branches’ counts. K is the other rows.")]
    if candidate.settings.is_multiway:
        return [message("Rows where it is blank get a branch of their own.")]
    return [message("Rows where it is blank are tried on each side, and on their own.")]


def _side_titles(candidate: CandidateFeature) -> list[Message]:
    if candidate.split_kind is SplitKind.THRESHOLD:
        return [message("Threshold"), message("At most"), message("Above")]
    if candidate.split_kind is SplitKind.STRICT_THRESHOLD:
        return [message("Threshold"), message("Below"), message("At least")]
    if candidate.settings.categorical_split == "subsets":
        return [message("Values"), message("These"), message("The rest")]
    return [message("Value"), message("This value"), message("The rest")]


def _options_grid(sums: NodeCalculation, candidate: CandidateFeature) -> StepTable:
    formulas, settings = sums.formulas, candidate.settings
    title, *sides = _side_titles(candidate)
    sides += [message("Blank")] * (len(candidate.counts) > 2)
    shows_side = candidate.has_missing and not settings.is_multiway and not settings.share_gaps

    headings = [Heading(title), *[Heading(message("Blanks"))] * shows_side]
    for side in sides:
        headings += [
            Heading(side, formulas.classes),
            Heading(message("Total") if formulas.classes else message("Mean"), is_spreadsheet_only=True),
            Heading(formulas.impurity_title, is_spreadsheet_only=True),
        ]
    headings += [Heading(message("Weighted")), Heading(message("Gain"))]
    headings += [Heading(formulas.score_title)] * settings.picks_thresholds_by_ratio

    def row(option: int) -> list[StepCell]:
        trial = sums.calculate_split(candidate, option)
        first = trial.split.conditions()[0]
        branches: list[GroupCalculation | None] = list(trial.branches)
        if len(branches) < len(sides):  # gaps against all values, in a table with a column for gaps
            branches.insert(1, None)
        cells: list[StepCell] = [
            ItemList(first.operands) if first.other_operands else first.operand or first.label()
        ]
        if shows_side:
            cells.append(message("Alone") if first.operand is None else sides[trial.split.missing_branch])
        for branch in branches:
            if branch is None:
                cells += ["", "", ""]
            else:
                cells += [
                    *(branch.statistics if branch.mean else (ClassCountsCell(branch.counts), branch.size)),
                    branch.impurity,
                ]
        return (
            cells
            + [trial.weighted_impurity, trial.unpenalised_gain]
            + [trial.gain_ratio] * settings.picks_thresholds_by_ratio
        )

    return StepTable(
        tuple(headings), len(candidate), row, candidate.best_option, sums.printed_options(candidate)
    )


def _curve(sums: NodeCalculation, candidate: CandidateFeature) -> list[StepBlock]:
    values, is_cut, by_ratio = (
        candidate.values,
        candidate.partition >= 0,
        candidate.settings.picks_thresholds_by_ratio,
    )
    merits = np.full(len(values) - 1, -np.inf)
    np.maximum.at(
        merits, candidate.partition[is_cut], candidate.option_scores[is_cut]
    )  # the better side for gaps
    ways = np.flatnonzero(merits > -np.inf)
    if len(ways) < 3 or not is_cut[candidate.best_option]:
        return []
    trial = sums.calculate_split(candidate)
    best = int(np.searchsorted(ways, candidate.partition[candidate.best_option]))
    thresholds = values[ways] / 2 + values[ways + 1] / 2
    thresholds[best] = trial.split.operand
    charge = trial.unpenalised_gain.value - trial.gain.value
    score = sums.formulas.score_title if by_ratio else message("Gain")
    title = message("{score} at each threshold of “{column}”", score=score, column=candidate.feature.name)
    heights = merits[ways] if by_ratio else merits[ways] * sums.display_scale + charge
    chart = Chart(
        title,
        message("Threshold"),
        score,
        (Series(score, thresholds, heights, "marked"),),
        format_x=lambda x: candidate.feature.format_value(float(f"{x:.15g}")),
        highlighted=best,
    )
    return [chart]


def branches_grid(sums: NodeCalculation, trial: SplitCalculation) -> StepTable:
    rows: list[list[StepCell]] = [
        [_branch_cell(condition), *branch.statistics, branch.impurity]
        for condition, branch in zip(trial.split.conditions(), trial.branches, strict=True)
    ]
    if trial.non_missing:
        rows.append(["K", *trial.non_missing.statistics, trial.non_missing.impurity])
    return StepTable.from_rows(
        [trial.split.feature.name, *sums.formulas.statistic_titles, sums.formulas.impurity_title], rows
    )


def split_calculation_blocks(sums: NodeCalculation, trial: SplitCalculation) -> list[StepBlock]:
    settings = sums.grown.settings
    groups = [*trial.branches[:_MOST_BRANCH_FORMULAS], *filter(None, [trial.non_missing])]
    blocks: list[StepBlock] = [
        branches_grid(sums, trial),
        *(Formula(group.impurity, with_symbols=False) for group in groups),
        message("Each branch is weighted by its share of the rows."),
        Formula(trial.weighted_impurity),
        _meaning_of_gain(sums, trial),
        Formula(trial.unpenalised_gain),
    ]
    if trial.gain is not trial.unpenalised_gain:
        blocks += [
            message("The more thresholds were tried, the more the column is charged."),
            Formula(trial.gain),
        ]
    if not settings.uses_gain_ratio:
        return blocks
    if settings.ratio_denominator != "split_info":
        return [
            *blocks,
            message("The gain ratio divides it by the node’s entropy."),
            Formula(trial.gain_ratio),
        ]
    meaning = [
        message("The gain ratio divides it by the split information, the entropy of the branch sizes.")
    ]
    meaning += [message("Here the blank rows count as one more branch.")] * bool(trial.non_missing)
    return [*blocks, join_sentences(*meaning), Formula(trial.split_info), Formula(trial.gain_ratio)]


def _meaning_of_gain(sums: NodeCalculation, trial: SplitCalculation) -> Message:
    if sums.grown.settings.is_regression:
        return message("The gain is how much the variance has fallen.")
    if trial.non_missing:
        return message("The gain is how much less mixed K has become, times its share of the rows.")
    if sums.grown.settings.uses_entropy:
        return message("The information gain is how much less mixed the classes have become.")
    return message("The gain is how much the Gini index has fallen.")


def _branch_cell(condition: Condition) -> StepCell:
    is_plain_value = (
        condition.relation is Relation.IS and not condition.includes_missing and not condition.other_operands
    )
    return condition.operand if is_plain_value and condition.operand else condition.label()
