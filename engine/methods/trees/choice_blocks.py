"""The step that ranks the columns at a node and picks one."""

from engine.messages import Listing, Message, counted, message
from engine.methods.trees.candidates import Candidate
from engine.methods.trees.node_sums import NodeSums
from engine.methods.trees.scoring import TIE
from engine.methods.trees.split import Split, Test
from engine.methods.trees.tree import Reason
from engine.working.step import Block, Cell, Grid

_MOST_TIES_NAMED = 6


def choice_blocks(sums: NodeSums) -> tuple[Block, ...]:
    formulas, ranking, tree = sums.formulas, sums.contest.ranking, sums.grown.tree
    by_ratio = sums.grown.settings.criterion == "gain_ratio"
    rows: list[list[Cell]] = []
    for candidate in ranking:
        trial = sums.trial(candidate)
        rows.append([_name(trial.split), trial.after, trial.gain, *[trial.ratio] * by_ratio])
    headings = [message("Split"), message("Weighted"), message("Gain"), *[formulas.score_title] * by_ratio]
    children = tree.children(sums.node)
    branches = [
        message("{branch} → node {node}", branch=sums.grown.condition(child).label(), node=str(child + 1))
        for child in children[:12]
    ]
    onward = counted(
        "The rows go on along one branch: {branches}.",
        "The rows go on along {n} branches: {branches}.",
        len(children),
        branches=Listing(branches + [""] * (len(children) - len(branches)), 12, message("; ")),
    )
    return (Grid.of(headings, rows, best=ranking.index(sums.chosen)), *_verdict(sums), onward)


def _verdict(sums: NodeSums) -> list[Message]:
    contest = sums.contest
    winner = contest.ranking[0]
    if sums.grown.tree.reason[sums.node] == Reason.CHOSEN_BY_HAND:
        return [message("“{column}” was chosen by hand.", column=sums.chosen.feature.name)]
    name, score = _name(winner.split(winner.best)), sums.formulas.score(sums.trial(winner)).value
    if len(contest.ties) > 1:
        tied = [_name(candidate.split(option)) for candidate, option in contest.ties[:_MOST_TIES_NAMED]]
        names = Listing(tied + [""] * (len(contest.ties) - len(tied)), _MOST_TIES_NAMED, message("; "))
        verdict = [message("There is a tie at {score} between: {splits}.", score=score, splits=names)]
        verdict += _tie_breaks(winner, [candidate for candidate, _ in contest.ties[1:]])
        verdict.append(message("So {split} wins.", split=name))
    elif sums.grown.settings.criterion == "gain_ratio":
        verdict = [message("The largest gain ratio is {score}, so {split} wins.", split=name, score=score)]
    else:
        verdict = [message("The largest gain is {score}, so {split} wins.", split=name, score=score)]
    if score < TIE:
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
        rules.append(
            message("Within a column, the lowest threshold comes first.")
            if winner.feature.is_number
            else message("Within a column, the value that appears earliest in the table comes first.")
        )
        if winner.has_gaps:
            rules.append(
                message("Blanks are tried alone first, then on the second branch, then on the first.")
            )
    return rules


def _name(split: Split) -> str | Message:
    return split.feature.name if split.test is Test.EACH_VALUE else split.conditions()[0].phrase()
