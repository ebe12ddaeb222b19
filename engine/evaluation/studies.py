"""The learning curve and the sweep of a setting. They take many trainings, on training rows only."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.evaluation.scheme import Scheme, Way
from engine.evaluation.trial import Trial
from engine.evaluation.turns import Turn, given_to, turns_of
from engine.messages import Message, message, shown
from engine.methods.mixins import oob_error, tuned_settings
from engine.methods.model import Model
from engine.methods.settings import Settings
from engine.progress import Progress, part
from engine.sampling.folds import stratified_sample
from engine.working.chart import Chart, Series

_FOLDS = Scheme(Way.FOLDS, 5)
_SHARES = (0.1, 0.2, 0.35, 0.5, 0.75, 1)


@dataclass(frozen=True, eq=False)
class Tuning:
    name: str
    values: tuple[object, ...]
    errors: Floats
    chart: Chart

    @property
    def best(self) -> int:
        """Of equally good values, the first."""
        return int(np.argmax(self.errors <= self.errors.min() * (1 + 1e-9)))


def tunable(model: Model) -> list[str]:
    settings, task = model.settings, model.data.schema.task
    return [
        name
        for name, each in settings.declarations().items()
        if each.stops and each.bears_on(settings, task) and each.suits(model.data.table)
    ]


def tuning_of(model: Model, name: str, progress: Progress) -> Tuning:
    """A model that leaves rows out anyway is judged on those, and any other in folds."""
    declared, held = model.settings.declarations()[name], model.settings.changed(tuned_settings(model))
    values = declared.stops_for(model.data)
    tries, places = (
        [held.changed({name: value}) for value in values],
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
    return Tuning(
        name, values, tested, replace(chart, x_categories=tuple(shown(declared.worded(v)) for v in values))
    )


def _own_errors(model: Model, tries: list[Settings], progress: Progress) -> Floats | None:
    if oob_error(model, part(progress, 0, 0)) is None:
        return None
    errors = []
    for place, settings in enumerate(tries):
        own = part(progress, place / len(tries), (place + 1) / len(tries))
        errors.append(oob_error(model.method.fit(model.data, settings, part(own, 0, 0.9)), part(own, 0.9, 1)))
    return None if None in errors else np.array(errors)


def _error_title(model: Model) -> Message:
    return message("Error rate") if model.classes else message("RMSE")


def learning_curve(model: Model, progress: Progress) -> Chart:
    turns, data, settings = _turns(model), given_to(model), model.settings.changed(tuned_settings(model))
    most = max(len(turn.training) for turn in turns)
    sizes = sorted({min(max(round(share * most), 4), most) for share in _SHARES})

    def shortened(turn: Turn, size: int) -> Turn:
        strata = data.strata[np.searchsorted(data.rows, turn.training)]
        return Turn(
            turn.training[stratified_sample(strata, min(size / len(strata), 1), data.seed)], turn.tested
        )

    tested, trained = _errors(
        model, [(settings, [shortened(t, size) for t in turns]) for size in sizes], progress
    )
    title = message("{model}: learning curve, in {folds} folds", model=model.method.title, folds=len(turns))
    return _chart(model, title, message("Rows trained on"), np.array(sizes, np.float64), tested, trained)


def _turns(model: Model) -> list[Turn]:
    """Not the folds that give the score: the best of many tries on those would flatter it most."""
    return list(turns_of(_FOLDS, given_to(model), model.data.seed + 1))


def _errors(
    model: Model, tries: list[tuple[Settings, list[Turn]]], progress: Progress
) -> tuple[Floats, Floats]:
    """For each try, on the rows left out and on those trained on."""
    table, errors = model.data.table, []
    labels, count = (
        table.column(model.data.schema.target).labels,
        sum(len(turns) for _settings, turns in tries),
    )
    for place, (settings, turns) in enumerate(tries):
        tested, trained = [], []
        for done, turn in enumerate(turns, place * len(turns)):
            fitted = turn.fit(model, part(progress, done / count, (done + 1) / count), settings)
            tested.append(Trial.of(fitted, table, turn.tested, labels))
            trained.append(Trial.of(fitted, table, fitted.data.rows, labels))
        errors.append([_error(Trial.joined(trials)) for trials in (tested, trained)])
    on_tested, on_trained = np.array(errors).T
    return on_tested, on_trained


def _error(trial: Trial) -> float:
    return (
        trial.errors / len(trial)
        if trial.labels
        else float(np.sqrt(np.mean(np.square(trial.actual - trial.predicted))))
    )


def _chart(
    model: Model, title: Message, across: Message, xs: Floats, tested: Floats, trained: Floats
) -> Chart:
    series = (
        Series(message("Tested"), xs, tested, "marked", 0),
        Series(message("Training"), xs, trained, "dashed"),
    )
    return Chart(title, across, _error_title(model), series)
