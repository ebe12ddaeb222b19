"""The learning curve and the sweep of a setting. They take many trainings, on training rows only."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import FloatArray
from engine.evaluation.folds import Fold, full_training_data, make_folds
from engine.evaluation.held_out import HeldOutPredictions
from engine.evaluation.scheme import ValidationKind, ValidationScheme
from engine.messages import Message, format_argument, message
from engine.models.base import Model
from engine.models.mixins import oob_error, tuned_settings
from engine.models.settings import Settings
from engine.preprocessing.sampling import stratified_sample
from engine.progress import Progress, sub_progress
from engine.working.chart import Chart, Series

_FOLDS = ValidationScheme(ValidationKind.K_FOLD, 5)
_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1)


@dataclass(frozen=True, eq=False)
class ValidationCurve:
    setting_name: str
    values: tuple[object, ...]
    errors: FloatArray
    chart: Chart

    @property
    def best_index(self) -> int:
        """Of equally good values, the first."""
        return int(np.argmax(self.errors <= self.errors.min() * (1 + 1e-9)))


def tunable_settings(model: Model) -> list[str]:
    settings, task = model.settings, model.data.schema.task
    return [
        name
        for name, each in settings.declarations().items()
        if each.candidate_values
        and each.is_active(settings, task)
        and each.applies_to_table(model.data.table)
    ]


def compute_validation_curve(model: Model, name: str, progress: Progress) -> ValidationCurve:
    """A model that leaves rows out anyway is judged on those, and any other in folds."""
    declared, held = model.settings.declarations()[name], model.settings.with_values(tuned_settings(model))
    values = declared.candidate_values_for(model.data)
    tries, places = (
        [held.with_values({name: value}) for value in values],
        np.arange(len(values), dtype=np.float64),
    )
    about = {"model": model.method.title, "setting": declared.label}
    if (tested := _own_errors(model, tries, progress)) is not None:
        title = message("{model}: out-of-bag error against “{setting}”", **about)
        chart = Chart(
            title,
            declared.label,
            _error_title(model),
            (Series(message("Out of bag"), places, tested, "marked", 0),),
        )
    else:
        turns = _turns(model)
        tested, trained = _errors(model, [(settings, turns) for settings in tries], progress)
        title = message("{model}: error against “{setting}”, in {folds} folds", folds=len(turns), **about)
        chart = _chart(model, title, declared.label, places, tested, trained)
    return ValidationCurve(
        name,
        values,
        tested,
        replace(chart, x_categories=tuple(format_argument(declared.format_value(v)) for v in values)),
    )


def _own_errors(model: Model, tries: list[Settings], progress: Progress) -> FloatArray | None:
    if oob_error(model, sub_progress(progress, 0, 0)) is None:
        return None
    errors = []
    for place, settings in enumerate(tries):
        own = sub_progress(progress, place / len(tries), (place + 1) / len(tries))
        errors.append(
            oob_error(
                model.method.fit(model.data, settings, sub_progress(own, 0, 0.9)), sub_progress(own, 0.9, 1)
            )
        )
    return None if None in errors else np.array(errors)


def _error_title(model: Model) -> Message:
    return message("Error rate") if model.classes else message("RMSE")


def compute_learning_curve(model: Model, progress: Progress) -> Chart:
    turns, data, settings = (
        _turns(model),
        full_training_data(model),
        model.settings.with_values(tuned_settings(model)),
    )
    most = max(len(turn.training_rows) for turn in turns)
    sizes = sorted({min(max(round(share * most), 4), most) for share in _SHARES})

    def shortened(turn: Fold, size: int) -> Fold:
        strata = data.strata[np.searchsorted(data.rows, turn.training_rows)]
        return Fold(
            turn.training_rows[stratified_sample(strata, min(size / len(strata), 1), data.seed)],
            turn.test_rows,
        )

    tested, trained = _errors(
        model, [(settings, [shortened(t, size) for t in turns]) for size in sizes], progress
    )
    title = message("{model}: learning curve, in {folds} folds", model=model.method.title, folds=len(turns))
    return _chart(model, title, message("Rows trained on"), np.array(sizes, np.float64), tested, trained)


def _turns(model: Model) -> list[Fold]:
    """Not the folds that give the score: the best of many tries on those would flatter it most."""
    return list(make_folds(_FOLDS, full_training_data(model), model.data.seed + 1))


def _errors(
    model: Model, tries: list[tuple[Settings, list[Fold]]], progress: Progress
) -> tuple[FloatArray, FloatArray]:
    """For each try, on the rows left out and on those trained on."""
    table, errors = model.data.table, []
    labels, count = (
        table.column(model.data.schema.target).labels,
        sum(len(turns) for _settings, turns in tries),
    )
    for place, (settings, turns) in enumerate(tries):
        tested, trained = [], []
        for done, turn in enumerate(turns, place * len(turns)):
            fitted = turn.fit(model, sub_progress(progress, done / count, (done + 1) / count), settings)
            tested.append(HeldOutPredictions.from_model(fitted, table, turn.test_rows, labels))
            trained.append(HeldOutPredictions.from_model(fitted, table, fitted.data.rows, labels))
        errors.append([_error(HeldOutPredictions.concatenate(trials)) for trials in (tested, trained)])
    on_tested, on_trained = np.array(errors).T
    return on_tested, on_trained


def _error(trial: HeldOutPredictions) -> float:
    return (
        trial.error_count / len(trial)
        if trial.labels
        else float(np.sqrt(np.mean(np.square(trial.actual - trial.predicted))))
    )


def _chart(
    model: Model, title: Message, across: Message, xs: FloatArray, tested: FloatArray, trained: FloatArray
) -> Chart:
    series = (
        Series(message("Tested"), xs, tested, "marked", 0),
        Series(message("Training"), xs, trained, "dashed"),
    )
    return Chart(title, across, _error_title(model), series)
