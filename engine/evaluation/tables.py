"""Scores as tables, for the window, the clipboard and the report alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from engine.digits import brief, percent, rounded
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.catalogue import PER_CLASS, Look, Score, scores_for
from engine.messages import _, shown


@dataclass(frozen=True)
class Figure:
    value: float | None  # None where it is undefined
    look: Look | Literal["count"]
    is_best: bool = False

    def text(self) -> str:
        if self.value is None:
            return "–" if self.look == "seconds" else _("undefined")
        if self.look == "seconds":
            return (
                _("{n} ms", n=round(1000 * self.value))
                if self.value < 1
                else _("{n} s", n=rounded(self.value, 1))
            )
        if self.look == "count":
            return shown(int(self.value))
        writers = {"percent": percent, "brief": brief}
        return writers.get(self.look, lambda value: rounded(value, 3))(self.value).replace("-", "−")


@dataclass(frozen=True)
class Figures:
    headings: tuple[str, ...]  # the first stands over the names
    names: tuple[str, ...]
    rows: tuple[tuple[Figure, ...], ...]

    def texts(self) -> list[list[str]]:
        lines = zip(self.names, self.rows, strict=True)
        return [list(self.headings), *([name, *(figure.text() for figure in line)] for name, line in lines)]


def comparison(evaluations: Mapping[str, Evaluation], positive: str | None = None) -> Figures:
    """A row for each model and one for the guess. With no `positive` class, scores are means over classes."""
    first = next(iter(evaluations.values()))
    everyone = [*evaluations.values(), first.of_the_guess()]
    columns = [_column(score, everyone, positive) for score in scores_for(first)]
    headings = (_("Model"), *(score.heading.text() for score in scores_for(first)))
    return Figures(
        headings, (*evaluations, first.metric.baseline_title.text()), tuple(zip(*columns, strict=True))
    )


def best_first(
    evaluations: Mapping[str, Evaluation], score: Score, positive: str | None
) -> dict[str, Evaluation]:
    def rank(name: str) -> float:
        value = score.of(evaluations[name], label_of(evaluations[name], positive))
        return math.inf if value is None else -value if score.best is max else value

    return {name: evaluations[name] for name in sorted(evaluations, key=rank)}


def label_of(evaluation: Evaluation, name: str | None) -> int | None:
    return evaluation.trial.labels.index(name) if name in evaluation.trial.labels else None


def _column(score: Score, everyone: list[Evaluation], positive: str | None) -> list[Figure]:
    values = [score.of(each, label_of(each, positive)) for each in everyone]
    known = [round(value, 12) for value in values if value is not None]
    best = score.best(known) if score.best and known and (len(set(known)) > 1 or None in values) else None
    return [Figure(value, score.look, value is not None and round(value, 12) == best) for value in values]


def confusion(evaluation: Evaluation) -> Figures:
    """The last row and column are totals."""
    trial, total = evaluation.trial, _("Total")
    matrix, names = (
        trial.confusion[trial.classes][:, trial.classes],
        [trial.labels[each] for each in trial.classes],
    )
    lines = [[*line, sum(line)] for line in [*matrix.tolist(), matrix.sum(axis=0).tolist()]]
    rows = (
        tuple(Figure(count, "count", actual == said < len(names)) for said, count in enumerate(line))
        for actual, line in enumerate(lines)
    )
    return Figures((_("Actual ↓  Predicted →"), *names, total), (*names, total), tuple(rows))


def by_class(evaluation: Evaluation) -> Figures:
    trial = evaluation.trial
    rows = (
        (
            Figure(int(trial.confusion[each].sum()), "count"),
            *(Figure(s.of(evaluation, each), s.look) for s in PER_CLASS),
        )
        for each in trial.classes
    )
    headings = (_("Class"), _("Rows"), *(score.heading.text() for score in PER_CLASS))
    return Figures(headings, tuple(trial.labels[each] for each in trial.classes), tuple(rows))


def pruning_errors(evaluation: Evaluation) -> str | None:
    trial, unpruned = evaluation.trial, evaluation.unpruned
    if unpruned is None or not trial.labels:
        return None
    return _(
        "Errors on the {rows} rows tested: {before} before pruning, {after} after.",
        rows=len(trial),
        before=unpruned.errors,
        after=trial.errors,
    )
