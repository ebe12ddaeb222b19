"""Scores as tables, for the window, the clipboard and the report alike."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scores.catalogue import (
    PER_CLASS_SCORES,
    ScoreDefinition,
    ScoreStyle,
    applicable_scores,
)
from engine.formatting import format_percent, format_rounded, format_significant
from engine.messages import _, format_argument


@dataclass(frozen=True)
class ScoreCell:
    value: float | None  # None where it is undefined
    style_name: ScoreStyle | Literal["count"]
    is_best: bool = False

    def text(self) -> str:
        if self.value is None:
            return "–" if self.style_name == "seconds" else _("undefined")
        if self.style_name == "seconds":
            return (
                _("{n} ms", n=round(1000 * self.value))
                if self.value < 1
                else _("{n} s", n=format_rounded(self.value, 1))
            )
        if self.style_name == "count":
            return format_argument(int(self.value))
        writers = {"percent": format_percent, "brief": format_significant}
        return writers.get(self.style_name, lambda value: format_rounded(value, 3))(self.value).replace(
            "-", "−"
        )


@dataclass(frozen=True)
class ScoreTable:
    headings: tuple[str, ...]  # the first stands over the names
    row_names: tuple[str, ...]
    rows: tuple[tuple[ScoreCell, ...], ...]

    def texts(self) -> list[list[str]]:
        lines = zip(self.row_names, self.rows, strict=True)
        return [list(self.headings), *([name, *(figure.text() for figure in line)] for name, line in lines)]


def comparison_table(evaluations: Mapping[str, Evaluation], positive: str | None = None) -> ScoreTable:
    """A row for each model and one for the guess. With no `positive` class, scores are means over classes."""
    first = next(iter(evaluations.values()))
    everyone = [*evaluations.values(), first.baseline_evaluation()]
    columns = [_column(score, everyone, positive) for score in applicable_scores(first)]
    headings = (_("Model"), *(score.heading.text() for score in applicable_scores(first)))
    return ScoreTable(
        headings, (*evaluations, first.metric.baseline_title.text()), tuple(zip(*columns, strict=True))
    )


def sort_best_first(
    evaluations: Mapping[str, Evaluation], score: ScoreDefinition, positive: str | None
) -> dict[str, Evaluation]:
    def rank(name: str) -> float:
        value = score.compute(evaluations[name], find_class_index(evaluations[name], positive))
        return math.inf if value is None else -value if score.pick_best is max else value

    return {name: evaluations[name] for name in sorted(evaluations, key=rank)}


def find_class_index(evaluation: Evaluation, name: str | None) -> int | None:
    return (
        evaluation.test_predictions.labels.index(name) if name in evaluation.test_predictions.labels else None
    )


def _column(score: ScoreDefinition, everyone: list[Evaluation], positive: str | None) -> list[ScoreCell]:
    values = [score.compute(each, find_class_index(each, positive)) for each in everyone]
    known = [round(value, 12) for value in values if value is not None]
    best = (
        score.pick_best(known)
        if score.pick_best and known and (len(set(known)) > 1 or None in values)
        else None
    )
    return [
        ScoreCell(value, score.style_name, value is not None and round(value, 12) == best) for value in values
    ]


def confusion_table(evaluation: Evaluation) -> ScoreTable:
    """The last row and column are totals."""
    trial, total = evaluation.test_predictions, _("Total")
    matrix, names = (
        trial.confusion_matrix[trial.present_classes][:, trial.present_classes],
        [trial.labels[each] for each in trial.present_classes],
    )
    lines = [[*line, sum(line)] for line in [*matrix.tolist(), matrix.sum(axis=0).tolist()]]
    rows = (
        tuple(ScoreCell(count, "count", actual == said < len(names)) for said, count in enumerate(line))
        for actual, line in enumerate(lines)
    )
    return ScoreTable((_("Actual ↓  Predicted →"), *names, total), (*names, total), tuple(rows))


def per_class_table(evaluation: Evaluation) -> ScoreTable:
    trial = evaluation.test_predictions
    rows = (
        (
            ScoreCell(int(trial.confusion_matrix[each].sum()), "count"),
            *(ScoreCell(s.compute(evaluation, each), s.style_name) for s in PER_CLASS_SCORES),
        )
        for each in trial.present_classes
    )
    headings = (_("Class"), _("Rows"), *(score.heading.text() for score in PER_CLASS_SCORES))
    return ScoreTable(headings, tuple(trial.labels[each] for each in trial.present_classes), tuple(rows))


def describe_pruning_errors(evaluation: Evaluation) -> str | None:
    trial, unpruned = evaluation.test_predictions, evaluation.unpruned_predictions
    if unpruned is None or not trial.labels:
        return None
    return _(
        "Errors on the {rows} rows tested: {before} before pruning, {after} after.",
        rows=len(trial),
        before=unpruned.error_count,
        after=trial.error_count,
    )
