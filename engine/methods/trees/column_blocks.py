"""The step that tries one column at one node."""

import numpy as np

from engine.messages import Listing, Message, counted, message
from engine.methods.trees.candidates import Candidate
from engine.methods.trees.formulas import Group, Trial
from engine.methods.trees.node_sums import NodeSums
from engine.methods.trees.split import Test
from engine.working.conditions import Condition, Relation
from engine.working.step import Block, Cell, Curve, Formula, Grid, Heading, Tally

_MOST_BRANCH_FORMULAS = 12


def column_blocks(sums: NodeSums, candidate: Candidate) -> tuple[Block, ...]:
    trial = sums.trial(candidate)
    return (*_search_blocks(sums, candidate, trial), *_trial_blocks(sums, trial))


def _search_blocks(sums: NodeSums, candidate: Candidate, best: Trial) -> list[Block]:
    """How the column's best split was found."""
    name, first_branch = candidate.feature.name, best.split.conditions()[0].phrase()
    if candidate.test is Test.EACH_VALUE:
        return [message("Each value of “{column}” gets a branch.", column=name), *_gap_rule(candidate)]
    if len(candidate) == 1:
        return [message("There is only one way to split here: {test}.", test=first_branch)]
    is_number = candidate.test is Test.THRESHOLD
    how = (
        message(
            "A threshold is tried halfway between each two neighbouring values of “{column}”.", column=name
        )
        if is_number
        else message("Each value of “{column}” is tried against the rest.", column=name)
    )
    order = message(
        "Rows are counted by class, as {classes}.",
        classes=Listing(sums.formulas.classes, separator=Message(" : ")),
    )
    verdict = counted(
        "The best is {test}.",
        "{n} are equally good, and the first of them is taken: {test}.",
        len(candidate.equal_best),
        test=first_branch,
    )
    curve = _curve(sums, candidate) if is_number else []
    return [
        Message("{how} {order}", {"how": how, "order": order}),
        *_gap_rule(candidate),
        _options_grid(sums, candidate),
        *curve,
        verdict,
    ]


def _gap_rule(candidate: Candidate) -> list[Block]:
    if not candidate.has_gaps:
        return []
    if candidate.settings.is_multiway:
        return [message("Rows where it is blank get a branch of their own.")]
    return [message("Rows where it is blank are tried on each side, and on their own.")]


def _options_grid(sums: NodeSums, candidate: Candidate) -> Grid:
    formulas, settings = sums.formulas, candidate.settings
    is_number = candidate.test is Test.THRESHOLD
    sides = (
        [message("At most"), message("Above")] if is_number else [message("This value"), message("The rest")]
    )
    sides += [message("Blank")] * (len(candidate.counts) > 2)
    shows_side = candidate.has_gaps and not settings.is_multiway

    headings = [Heading(message("Threshold") if is_number else message("Value"))]
    headings += [Heading(message("Blanks"))] * shows_side
    for side in sides:
        headings += [
            Heading(side, formulas.classes),
            Heading(message("Total"), is_minor=True),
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
        cells: list[Cell] = [first.operand or first.label()]
        cells += (
            [message("Alone") if first.operand is None else sides[trial.split.gap_slot]] if shows_side else []
        )
        for branch in branches:
            cells += [Tally(branch.counts), branch.size, branch.impurity] if branch else ["", "", ""]
        return cells + [trial.after, trial.gain] + [trial.ratio] * settings.cuts_by_ratio

    return Grid(tuple(headings), len(candidate), row, candidate.best, sums.shortlist(candidate))


def _curve(sums: NodeSums, candidate: Candidate) -> list[Block]:
    values, is_cut = candidate.values, candidate.value >= 0
    if len(values) < 4 or not is_cut[candidate.best]:
        return []
    merits = np.full(len(values) - 1, -np.inf)
    np.maximum.at(merits, candidate.value[is_cut], candidate.merits[is_cut])  # the better side for gaps
    # The search works in bits, whatever the base on show.
    in_nats = candidate.settings.log_base == "e" and candidate.settings.criterion != "gini"
    if in_nats and not candidate.settings.cuts_by_ratio:
        merits *= np.log(2)
    title = sums.formulas.score_title if candidate.settings.cuts_by_ratio else message("Gain")
    thresholds = values[:-1] / 2 + values[1:] / 2
    best = int(candidate.value[candidate.best])
    return [
        Curve(
            candidate.feature.name,
            title,
            thresholds,
            merits,
            best,
            lambda x: candidate.feature.text(float(f"{x:.15g}")),
        )
    ]


def _trial_blocks(sums: NodeSums, trial: Trial) -> list[Block]:
    formulas, settings = sums.formulas, sums.grown.settings
    table = Grid.of(
        [trial.split.feature.name, *formulas.classes, message("Total"), formulas.impurity_title],
        [
            [_branch_cell(condition), *branch.counts, branch.size, branch.impurity]
            for condition, branch in zip(trial.split.conditions(), trial.branches, strict=True)
        ],
    )
    blocks: list[Block] = [table]
    blocks += [
        Formula(branch.impurity, with_symbols=False) for branch in trial.branches[:_MOST_BRANCH_FORMULAS]
    ]
    blocks += [
        message("Each branch is weighted by its share of the rows."),
        Formula(trial.after),
        message("The gain is how much less mixed the classes have become."),
        Formula(trial.gain),
    ]
    if settings.criterion == "gain_ratio":
        if settings.ratio_denominator == "split_info":
            blocks += [
                message("The gain ratio divides it by the entropy of the branch sizes."),
                Formula(trial.split_info),
            ]
        else:
            blocks.append(message("The gain ratio divides it by the node’s entropy."))
        blocks.append(Formula(trial.ratio))
    return blocks


def _branch_cell(condition: Condition) -> Cell:
    is_plain_value = condition.relation is Relation.IS and not condition.with_gaps
    return condition.operand if is_plain_value and condition.operand else condition.label()
