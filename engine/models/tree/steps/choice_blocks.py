"""The step that ranks the columns at a node and picks one."""

from engine.formatting import format_exact
from engine.messages import ItemList, Message, counted, message, quote_names
from engine.models.tree.candidates import CandidateFeature
from engine.models.tree.criterion import TIE_TOLERANCE
from engine.models.tree.split import Split, SplitKind
from engine.models.tree.steps.feature_blocks import split_calculation_blocks
from engine.models.tree.steps.node_calculation import NodeCalculation
from engine.working.expr import Number, Ratio, Result, Sum
from engine.working.notation import TextRun
from engine.working.step import Formula, StepBlock, StepCell, StepTable

_MOST_TIES_NAMED = 6
_MOST_BRANCHES_NAMED = 12


def choice_blocks(sums: NodeCalculation) -> tuple[StepBlock, ...]:
    if by_hand := sums.ranking.manual_candidate:
        trial = sums.calculate_split(by_hand)
        choice = message("The split was chosen by hand: {split}.", split=split_name(trial.split))
        return (
            *ranking_blocks(sums, None),
            choice,
            *split_calculation_blocks(sums, trial),
            *child_node_blocks(sums),
        )
    return (*ranking_blocks(sums, sums.chosen_candidate), *_verdict(sums), *child_node_blocks(sums))


def ranking_blocks(sums: NodeCalculation, winner: CandidateFeature | None) -> list[StepBlock]:
    contest, by_ratio = sums.ranking, sums.grown.settings.uses_gain_ratio
    left_out = [
        candidate for candidate in contest.valid_candidates if candidate not in contest.ranked_candidates
    ]
    rows: list[list[StepCell]] = []
    for candidate in [*contest.ranked_candidates, *left_out]:
        trial = sums.calculate_split(candidate)
        rows.append(
            [split_name(trial.split), trial.weighted_impurity, trial.gain, *[trial.gain_ratio] * by_ratio]
        )
    if not rows:
        return []
    headings = [
        message("Split"),
        message("Weighted"),
        message("Gain"),
        *[sums.formulas.score_title] * by_ratio,
    ]
    grid = StepTable.from_rows(
        headings, rows, best=contest.ranked_candidates.index(winner) if winner else None
    )
    return [grid, *(_average_rule(sums, left_out) if sums.grown.settings.needs_average_gain else [])]


def _average_rule(sums: NodeCalculation, left_out: list[CandidateFeature]) -> list[StepBlock]:
    contest = sums.ranking
    blocks: list[StepBlock] = [message("Only columns with at least the average gain compete.")]
    if crowded := [
        candidate.feature.name
        for candidate in contest.valid_candidates
        if candidate not in contest.averaged_candidates
    ]:
        blocks.append(
            counted(
                "{names} has very many values, so it stays out of the average.",
                "{names} have very many values, so they stay out of the average.",
                len(crowded),
                names=quote_names(crowded),
            )
        )
    if gains := tuple(sums.calculate_split(candidate).gain for candidate in contest.averaged_candidates):
        average = Result(
            f"{sums.key}/average", (TextRun(message("Average gain")),), Ratio(Sum(gains), Number(len(gains)))
        )
        blocks.append(Formula(average, with_symbols=False))
    if left_out:
        names = quote_names(candidate.feature.name for candidate in left_out)
        blocks.append(message("That rules out {names}.", names=names))
    return blocks


def explain_low_gain(sums: NodeCalculation) -> Message:
    least = sums.grown.settings.min_gain
    if not least:
        return message("Growth stops here: no split gains anything.")
    score = sums.formulas.score(sums.calculate_split(sums.ranking.ranked_candidates[0])).value
    return message(
        "Growth stops here: the best score is {score}, and a split needs {least}.",
        score=score,
        least=format_exact(least),
    )


def child_node_blocks(sums: NodeCalculation) -> list[StepBlock]:
    grown = sums.grown
    children, split = grown.tree.children(sums.node), grown.split(sums.node)
    branches = [
        message(
            "{branch} → node {node}",
            branch=grown.branch_condition(child).label(),
            node=grown.node_name(child),
        )
        for child in children[:_MOST_BRANCHES_NAMED]
    ]
    blocks: list[StepBlock] = [
        counted(
            "The rows go on along one branch: {branches}.",
            "The rows go on along {n} branches: {branches}.",
            len(children),
            branches=ItemList(branches, _MOST_BRANCHES_NAMED, message("; "), len(children)),
        )
    ]
    if split.branch_shares:
        blocks.append(
            message(
                "A row where “{column}” is blank goes down every branch, in the same "
                "parts as the other rows: {shares}.",
                column=split.feature.name,
                shares=ItemList(split.branch_shares, _MOST_BRANCHES_NAMED, message("; ")),
            )
        )
    return blocks


def _verdict(sums: NodeCalculation) -> list[Message]:
    contest = sums.ranking
    winner = contest.ranked_candidates[0]
    name, score = (
        split_name(winner.split(winner.best_option)),
        sums.formulas.score(sums.calculate_split(winner)).value,
    )
    if len(contest.ties) > 1:
        tied = [split_name(candidate.split(option)) for candidate, option in contest.ties[:_MOST_TIES_NAMED]]
        names = ItemList(tied, _MOST_TIES_NAMED, message("; "), len(contest.ties))
        verdict = [message("There is a tie at {score} between: {splits}.", score=score, splits=names)]
        rivals = [candidate for candidate, _ in contest.ties[1:]]
        if (
            (lots := sums.grown.random_draws)
            and lots.draws_features
            and any(rival is not winner for rival in rivals)
        ):
            verdict.append(message("In a tie, the column that was drawn first comes first."))
            rivals = [rival for rival in rivals if rival is winner]
        verdict += _tie_breaks(winner, rivals)
        verdict.append(message("So {split} wins.", split=name))
    elif sums.grown.settings.uses_gain_ratio:
        verdict = [message("The largest gain ratio is {score}, so {split} wins.", split=name, score=score)]
    else:
        verdict = [message("The largest gain is {score}, so {split} wins.", split=name, score=score)]
    if winner.scores[winner.best_option] < TIE_TOLERANCE:
        verdict.append(
            message("It gains nothing by itself, but is still made: a split further down may then gain.")
        )
    return verdict


def _tie_breaks(winner: CandidateFeature, rivals: list[CandidateFeature]) -> list[Message]:
    """The parts of the tie rule that were needed, in the order in which they apply."""
    others = [rival for rival in rivals if rival is not winner]
    by_kind = winner.settings.feature_tie == "categorical_first"
    same_kind = [
        rival for rival in others if not by_kind or rival.feature.is_numeric == winner.feature.is_numeric
    ]
    rules = []
    if len(same_kind) < len(others):
        rules.append(message("In a tie, a category column comes before a number column."))
    if same_kind:
        rules.append(message("In a tie, the leftmost column comes first."))
    if len(others) < len(rivals):
        if winner.settings.categorical_split == "subsets" and not winner.feature.is_numeric:
            rules.append(message("Within a column, a smaller subset comes before a larger one."))
        rules.append(
            message("Within a column, the lowest threshold comes first.")
            if winner.feature.is_numeric
            else message("Within a column, the value that appears earliest in the table comes first.")
        )
        if winner.has_missing and not winner.settings.share_gaps:
            rules.append(
                message("Blanks are tried alone first, then on the second branch, then on the first.")
            )
    return rules


def split_name(split: Split) -> str | Message:
    return split.feature.name if split.kind is SplitKind.MULTIWAY else split.conditions()[0].phrase()
