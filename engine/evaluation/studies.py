"""The learning curve and the sweep of a setting. They take many trainings, on training rows only."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.evaluation.scheme import Scheme, Way
from engine.evaluation.trial import Trial
from engine.evaluation.turns import Turn, given_to, turns_of
from engine.messages import Message, message, shown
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
        name for name, each in settings.declarations().items() if each.stops and each.bears_on(settings, task)
    ]


def tuning_of(model: Model, name: str, progress: Progress) -> Tuning:
    declared, turns = model.settings.declarations()[name], _turns(model)
    held = model.settings.changed(model.tuned())
    tested, trained = _errors(
        model, [(held.changed({name: value}), turns) for value in declared.stops], progress
    )
    places, names = (
        np.arange(len(tested), dtype=np.float64),
        tuple(shown(declared.worded(v)) for v in declared.stops),
    )
    title = message(
        "{model}: error against “{setting}”, in {folds} folds",
        model=model.method.title,
        setting=declared.label,
        folds=len(turns),
    )
    return Tuning(
        name,
        declared.stops,
        tested,
        replace(_chart(model, title, declared.label, places, tested, trained), names=names),
    )


def learning_curve(model: Model, progress: Progress) -> Chart:
    turns, data, settings = _turns(model), given_to(model), model.settings.changed(model.tuned())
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
    return Chart(title, across, message("Error rate") if model.classes else message("RMSE"), series)
