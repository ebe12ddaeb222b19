"""Each row judged by the trees that it was not drawn for."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, first_best
from engine.methods.forests.forest import Forest, added_up
from engine.methods.forests.plan import Plan
from engine.methods.trees.flow import Flow
from engine.progress import Progress

_MOST_POINTS = 100  # of the curve


@dataclass(frozen=True, eq=False)
class OutOfBag:
    judges: Ints  # for each row, how many trees left it out
    answers: Floats  # a class's place or a number; NaN for a row that every tree has seen
    trees: Floats
    errors: (
        Floats  # the error rate or RMSE, with each of those numbers of trees; NaN while no row is left out
    )

    @classmethod
    def of(cls, plan: Plan, forest: Forest, values: Floats, progress: Progress) -> "OutOfBag":
        data, errors = plan.data, []
        sums, judges = np.zeros((len(values), len(data))), np.zeros(len(data), np.intp)
        groups = np.array_split(np.arange(len(forest)), min(len(forest), _MOST_POINTS))
        for trees in groups:
            progress(trees[0] / len(forest))
            flow = left_out(plan, trees)
            sums += added_up(values, forest.ends(data.x, flow), len(data))
            judges += np.bincount(flow.rows, minlength=len(data))
            answers = np.where(
                judges, first_best(sums) if data.schema.classes else sums[0] / judges.clip(1), np.nan
            )
            errors.append(_error(plan, answers))
        return cls(judges, answers, np.array([trees[-1] + 1.0 for trees in groups]), np.array(errors))

    @property
    def error(self) -> float | None:
        return float(self.errors[-1]) if self.judges.any() else None


def left_out(plan: Plan, trees: Ints) -> Flow:
    """The rows that were not drawn for these trees, at their roots."""
    rows = [np.flatnonzero(plan.sample(tree) == 0) for tree in trees.tolist()]
    return Flow(np.concatenate(rows), trees.repeat(list(map(len, rows))))


def losses(answers: Floats | Ints, y: Floats, has_classes: bool) -> Floats:
    return (answers != y) * 1.0 if has_classes else np.square(answers - y)


def _error(plan: Plan, answers: Floats) -> float:
    if not (is_judged := ~np.isnan(answers)).any():
        return np.nan
    has_classes = bool(plan.data.schema.classes)
    loss = float(losses(answers[is_judged], plan.data.y[is_judged], has_classes).mean())
    return loss if has_classes else loss**0.5
