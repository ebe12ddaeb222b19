"""The step that tries one column at one node."""

from dataclasses import replace

import numpy as np

from engine.messages import Listing, Message, counted, message, sentences
from engine.methods.trees.candidates import Candidate
from engine.methods.trees.search.subsets import MOST_VALUES_IN_FULL
from engine.methods.trees.split import Test
from engine.methods.trees.steps.formulas import Group, Trial
from engine.methods.trees.steps.node_sums import NodeSums
from engine.working.chart import Chart, Series
from engine.working.conditions import Condition, Relation
from engine.working.step import Block, Cell, Formula, Grid, Heading, Tally

_MOST_BRANCH_FORMULAS = 12


def column_blocks(sums: NodeSums, candidate: Candidate) -> tuple[Block, ...]:
    if not len(candidate):
        return (
            *_limits(candidate),
            message("“{column}” offers no split here.", column=candidate.feature.name)
            if candidate.too_small
            else message(
                "Blanks aside, “{column}” has only one value here, so it offers no split.",
                column=candidate.feature.name,
            ),
        )
    trial = sums.trial(candidate)
    blocks = (*_search_blocks(sums, candidate, trial), *trial_blocks(sums, trial))
    if not candidate.is_offered:
        return (*blocks, message("Nothing is left of the gain, so this column does not compete."))
    return blocks


def _search_blocks(sums: NodeSums, candidate: Candidate, best: Trial) -> list[Block]:
    """How the column's best split was found."""
    first_branch = best.split.conditions()[0].phrase()
    if candidate.test is Test.EACH_VALUE:
        return [
            message("Each value of “{column}” gets a branch.", column=candidate.feature.name),
            *_gap_rule(candidate),
        ]
    if (lots := sums.grown.lots) and lots.draws_cuts and best.split.test is not Test.HAS_VALUE:
        sides = [message("Rows where it is blank go to the side that gains more.")] * candidate.has_gaps
        return [drawn_cut(candidate), *sides]
    if len(candidate) == 1:
        only = message("There is only one way to split here: {test}.", test=first_branch)
        return [*_limits(candidate), only, *(_gap_rule(candidate) if best.known else [])]
    how = _how_it_is_searched(candidate)
    if sums.formulas.classes:
        classes = Listing(sums.formulas.classes, separator=Message(" : "))
        how.append(message("Rows are counted by class, as {classes}.", classes=classes))
    verdict = message("The best is {test}.", test=first_branch)
    if (ties := len(candidate.equal_best)) > 1:
        verdict = message(
            "{n} are equally good, and the first of them is taken: {test}.", n=ties, test=first_branch
        )
    curve = _curve(sums, candidate) if candidate.feature.is_number else []
    return [
        sentences(*how),
        *_gap_rule(candidate),
        *_limits(candidate),
        _options_grid(sums, candidate),
        *curve,
        verdict,
    ]


def drawn_cut(candidate: Candidate) -> Message:
    feature, values = candidate.feature, candidate.values
    test = replace(candidate.split(0).conditions()[0], with_gaps=False).phrase()
    if not feature.is_number:
        return message(
            "One of the values of “{column}” here is drawn at random: {test}.", column=feature.name, test=test
        )
    return message(
        "A threshold is drawn at random between the least value here, {least}, and the greatest, {most}: "
        "{test}.",
        least=feature.text(values[0]),
        most=feature.text(values[-1]),
        test=test,
    )


def _how_it_is_searched(candidate: Candidate) -> list[Message]:
    name, settings = candidate.feature.name, candidate.settings
    if candidate.feature.is_number and settings.threshold_at == "value":
        return [
            message(
                "A threshold is tried between each two neighbouring values of “{column}”, "
                "and moved from halfway to a value that is in the table.",
                column=name,
            )
        ]
    if candidate.feature.is_number:
        return [
            message(
                "A threshold is tried halfway between each two neighbouring values of “{column}”.",
                column=name,
            )
        ]
    if settings.categorical_split != "subsets":
        return [message("Each value of “{column}” is tried against the rest.", column=name)]
    if len(candidate.values) <= MOST_VALUES_IN_FULL:
        return [message("Every way to part the values of “{column}” in two is tried.", column=name)]
    return [
        message("“{column}” has too many values to try every subset.", column=name),
        message("They are put in order of their mean, and parted at each place.")
        if settings.is_regression
        else message(
            "They are put in order of their share of the commonest class, and parted at each place."
        ),
    ]


def _limits(candidate: Candidate) -> list[Block]:
    if not candidate.too_small:
        return []
    least = candidate.least_rows
    return [
        counted(
            "One split is left out, as it would not give two branches {least} rows each.",
            "{n} splits are left out, as they would not give two branches {least} rows each.",
            candidate.too_small,
            least=int(least) if least.is_integer() else least,
        )
    ]


def _gap_rule(candidate: Candidate) -> list[Block]:
    if not candidate.has_gaps:
        return []
    if candidate.settings.share_gaps:
        return [message("Rows where it is blank are left out of the branches’ counts. K is the other rows.")]
    if candidate.settings.is_multiway:
        return [message("Rows where it is blank get a branch of their own.")]
    return [message("Rows where it is blank are tried on each side, and on their own.")]


def _side_titles(candidate: Candidate) -> list[Message]:
    if candidate.test is Test.THRESHOLD:
        return [message("Threshold"), message("At most"), message("Above")]
    if candidate.test is Test.BELOW:
        return [message("Threshold"), message("Below"), message("At least")]
    if candidate.settings.categorical_split == "subsets":
        return [message("Values"), message("These"), message("The rest")]
    return [message("Value"), message("This value"), message("The rest")]


def _options_grid(sums: NodeSums, candidate: Candidate) -> Grid:
    formulas, settings = sums.formulas, candidate.settings
    title, *sides = _side_titles(candidate)
    sides += [message("Blank")] * (len(candidate.counts) > 2)
    shows_side = candidate.has_gaps and not settings.is_multiway and not settings.share_gaps

    headings = [Heading(title), *[Heading(message("Blanks"))] * shows_side]
    for side in sides:
        headings += [
            Heading(side, formulas.classes),
            Heading(message("Total") if formulas.classes else message("Mean"), is_minor=True),
            Heading(formulas.impurity_title, is_minor=True),
        ]
    headings += [Heading(message("Weighted")), Heading(message("Gain"))]
    headings += [Heading(formulas.score_title)] * settings.cuts_by_ratio

    def row(option: int) -> list[Cell]:
        trial = sums.trial(candidate, option)
        first = trial.split.conditions()[0]
        branches: list[Group | None] = list(trial.branches)
        if len(branches) < len(sides):  # gaps against all values, in a table with a column for gaps
            branches.insert(1, None)
        cells: list[Cell] = [Listing(first.operands) if first.others else first.operand or first.label()]
        if shows_side:
            cells.append(message("Alone") if first.operand is None else sides[trial.split.gap_slot])
        for branch in branches:
            if branch is None:
                cells += ["", "", ""]
            else:
                cells += [
                    *(branch.figures if branch.mean else (Tally(branch.counts), branch.size)),
                    branch.impurity,
                ]
        return cells + [trial.after, trial.plain_gain] + [trial.ratio] * settings.cuts_by_ratio

    return Grid(tuple(headings), len(candidate), row, candidate.best, sums.shortlist(candidate))


def _curve(sums: NodeSums, candidate: Candidate) -> list[Block]:
    values, is_cut, by_ratio = candidate.values, candidate.way >= 0, candidate.settings.cuts_by_ratio
    merits = np.full(len(values) - 1, -np.inf)
    np.maximum.at(merits, candidate.way[is_cut], candidate.merits[is_cut])  # the better side for gaps
    ways = np.flatnonzero(merits > -np.inf)
    if len(ways) < 3 or not is_cut[candidate.best]:
        return []
    trial = sums.trial(candidate)
    best = int(np.searchsorted(ways, candidate.way[candidate.best]))
    thresholds = values[ways] / 2 + values[ways + 1] / 2
    thresholds[best] = trial.split.operand
    charge = trial.plain_gain.value - trial.gain.value
    score = sums.formulas.score_title if by_ratio else message("Gain")
    title = message("{score} at each threshold of “{column}”", score=score, column=candidate.feature.name)
    heights = merits[ways] if by_ratio else merits[ways] * sums.unit + charge
    chart = Chart(
        title,
        message("Threshold"),
        score,
        (Series(score, thresholds, heights, "marked"),),
        format_x=lambda x: candidate.feature.text(float(f"{x:.15g}")),
        highlighted=best,
    )
    return [chart]


def branches_grid(sums: NodeSums, trial: Trial) -> Grid:
    rows: list[list[Cell]] = [
        [_branch_cell(condition), *branch.figures, branch.impurity]
        for condition, branch in zip(trial.split.conditions(), trial.branches, strict=True)
    ]
    if trial.known:
        rows.append(["K", *trial.known.figures, trial.known.impurity])
    return Grid.of(
        [trial.split.feature.name, *sums.formulas.figure_titles, sums.formulas.impurity_title], rows
    )


def trial_blocks(sums: NodeSums, trial: Trial) -> list[Block]:
    settings = sums.grown.settings
    groups = [*trial.branches[:_MOST_BRANCH_FORMULAS], *filter(None, [trial.known])]
    blocks: list[Block] = [
        branches_grid(sums, trial),
        *(Formula(group.impurity, with_symbols=False) for group in groups),
        message("Each branch is weighted by its share of the rows."),
        Formula(trial.after),
        _meaning_of_gain(sums, trial),
        Formula(trial.plain_gain),
    ]
    if trial.gain is not trial.plain_gain:
        blocks += [
            message("The more thresholds were tried, the more the column is charged."),
            Formula(trial.gain),
        ]
    if not settings.by_ratio:
        return blocks
    if settings.ratio_denominator != "split_info":
        return [*blocks, message("The gain ratio divides it by the node’s entropy."), Formula(trial.ratio)]
    meaning = [
        message("The gain ratio divides it by the split information, the entropy of the branch sizes.")
    ]
    meaning += [message("Here the blank rows count as one more branch.")] * bool(trial.known)
    return [*blocks, sentences(*meaning), Formula(trial.split_info), Formula(trial.ratio)]


def _meaning_of_gain(sums: NodeSums, trial: Trial) -> Message:
    if sums.grown.settings.is_regression:
        return message("The gain is how much the variance has fallen.")
    if trial.known:
        return message("The gain is how much less mixed K has become, times its share of the rows.")
    if sums.grown.settings.by_entropy:
        return message("The information gain is how much less mixed the classes have become.")
    return message("The gain is how much the Gini index has fallen.")


def _branch_cell(condition: Condition) -> Cell:
    is_plain_value = condition.relation is Relation.IS and not condition.with_gaps and not condition.others
    return condition.operand if is_plain_value and condition.operand else condition.label()
