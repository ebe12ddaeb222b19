"""The step that ranks the columns at a node and picks one."""

from engine.digits import plain
from engine.messages import Listing, Message, counted, message, quoted
from engine.methods.trees.candidates import Candidate
from engine.methods.trees.scoring import TIE
from engine.methods.trees.split import Split, Test
from engine.methods.trees.steps.column_blocks import trial_blocks
from engine.methods.trees.steps.node_sums import NodeSums
from engine.working.expr import Number, Ratio, Result, Sum
from engine.working.notation import Run
from engine.working.step import Block, Cell, Formula, Grid

_MOST_TIES_NAMED = 6
_MOST_BRANCHES_NAMED = 12


def choice_blocks(sums: NodeSums) -> tuple[Block, ...]:
    if by_hand := sums.contest.by_hand:
        trial = sums.trial(by_hand)
        choice = message("The split was chosen by hand: {split}.", split=split_name(trial.split))
        return (*ranking_blocks(sums, None), choice, *trial_blocks(sums, trial), *onward(sums))
    return (*ranking_blocks(sums, sums.chosen), *_verdict(sums), *onward(sums))


def ranking_blocks(sums: NodeSums, winner: Candidate | None) -> list[Block]:
    contest, by_ratio = sums.contest, sums.grown.settings.by_ratio
    left_out = [candidate for candidate in contest.offered if candidate not in contest.ranking]
    rows: list[list[Cell]] = []
    for candidate in [*contest.ranking, *left_out]:
        trial = sums.trial(candidate)
        rows.append([split_name(trial.split), trial.after, trial.gain, *[trial.ratio] * by_ratio])
    if not rows:
        return []
    headings = [
        message("Split"),
        message("Weighted"),
        message("Gain"),
        *[sums.formulas.score_title] * by_ratio,
    ]
    grid = Grid.of(headings, rows, best=contest.ranking.index(winner) if winner else None)
    return [grid, *(_average_rule(sums, left_out) if sums.grown.settings.needs_average_gain else [])]


def _average_rule(sums: NodeSums, left_out: list[Candidate]) -> list[Block]:
    contest = sums.contest
    blocks: list[Block] = [message("Only columns with at least the average gain compete.")]
    if crowded := [
        candidate.feature.name for candidate in contest.offered if candidate not in contest.averaged
    ]:
        blocks.append(
            counted(
                "{names} has very many values, so it stays out of the average.",
                "{names} have very many values, so they stay out of the average.",
                len(crowded),
                names=quoted(crowded),
            )
        )
    if gains := tuple(sums.trial(candidate).gain for candidate in contest.averaged):
        average = Result(
            f"{sums.key}/average", (Run(message("Average gain")),), Ratio(Sum(gains), Number(len(gains)))
        )
        blocks.append(Formula(average, with_symbols=False))
    if left_out:
        names = quoted(candidate.feature.name for candidate in left_out)
        blocks.append(message("That rules out {names}.", names=names))
    return blocks


def why_gain_is_too_little(sums: NodeSums) -> Message:
    least = sums.grown.settings.min_gain
    if not least:
        return message("Growth stops here: no split gains anything.")
    score = sums.formulas.score(sums.trial(sums.contest.ranking[0])).value
    return message(
        "Growth stops here: the best score is {score}, and a split needs {least}.",
        score=score,
        least=plain(least),
    )


def onward(sums: NodeSums) -> list[Block]:
    grown = sums.grown
    children, split = grown.tree.children(sums.node), grown.split(sums.node)
    branches = [
        message("{branch} → node {node}", branch=grown.condition(child).label(), node=grown.name(child))
        for child in children[:_MOST_BRANCHES_NAMED]
    ]
    blocks: list[Block] = [
        counted(
            "The rows go on along one branch: {branches}.",
            "The rows go on along {n} branches: {branches}.",
            len(children),
            branches=Listing(branches, _MOST_BRANCHES_NAMED, message("; "), len(children)),
        )
    ]
    if split.shares:
        blocks.append(
            message(
                "A row where “{column}” is blank goes down every branch, in the same "
                "parts as the other rows: {shares}.",
                column=split.feature.name,
                shares=Listing(split.shares, _MOST_BRANCHES_NAMED, message("; ")),
            )
        )
    return blocks


def _verdict(sums: NodeSums) -> list[Message]:
    contest = sums.contest
    winner = contest.ranking[0]
    name, score = split_name(winner.split(winner.best)), sums.formulas.score(sums.trial(winner)).value
    if len(contest.ties) > 1:
        tied = [split_name(candidate.split(option)) for candidate, option in contest.ties[:_MOST_TIES_NAMED]]
        names = Listing(tied, _MOST_TIES_NAMED, message("; "), len(contest.ties))
        verdict = [message("There is a tie at {score} between: {splits}.", score=score, splits=names)]
        rivals = [candidate for candidate, _ in contest.ties[1:]]
        if (lots := sums.grown.lots) and lots.draws_columns and any(rival is not winner for rival in rivals):
            verdict.append(message("In a tie, the column that was drawn first comes first."))
            rivals = [rival for rival in rivals if rival is winner]
        verdict += _tie_breaks(winner, rivals)
        verdict.append(message("So {split} wins.", split=name))
    elif sums.grown.settings.by_ratio:
        verdict = [message("The largest gain ratio is {score}, so {split} wins.", split=name, score=score)]
    else:
        verdict = [message("The largest gain is {score}, so {split} wins.", split=name, score=score)]
    if winner.scores[winner.best] < TIE:
        verdict.append(
            message("It gains nothing by itself, but is still made: a split further down may then gain.")
        )
    return verdict


def _tie_breaks(winner: Candidate, rivals: list[Candidate]) -> list[Message]:
    """The parts of the tie rule that were needed, in the order in which they apply."""
    others = [rival for rival in rivals if rival is not winner]
    by_kind = winner.settings.feature_tie == "categorical_first"
    same_kind = [
        rival for rival in others if not by_kind or rival.feature.is_number == winner.feature.is_number
    ]
    rules = []
    if len(same_kind) < len(others):
        rules.append(message("In a tie, a category column comes before a number column."))
    if same_kind:
        rules.append(message("In a tie, the leftmost column comes first."))
    if len(others) < len(rivals):
        if winner.settings.categorical_split == "subsets" and not winner.feature.is_number:
            rules.append(message("Within a column, a smaller subset comes before a larger one."))
        rules.append(
            message("Within a column, the lowest threshold comes first.")
            if winner.feature.is_number
            else message("Within a column, the value that appears earliest in the table comes first.")
        )
        if winner.has_gaps and not winner.settings.share_gaps:
            rules.append(
                message("Blanks are tried alone first, then on the second branch, then on the first.")
            )
    return rules


def split_name(split: Split) -> str | Message:
    return split.feature.name if split.test is Test.EACH_VALUE else split.conditions()[0].phrase()
