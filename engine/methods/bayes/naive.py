"""Naive Bayes, with a form of factor for each column."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import DataError
from engine.features.dataset import Dataset, note_on_words
from engine.features.schema import Feature
from engine.messages import Message, message, quoted
from engine.methods.bayes.bag import Bag, totals
from engine.methods.bayes.counted import Counted, tally
from engine.methods.bayes.gaussians import Gaussians, moments
from engine.methods.bayes.levels import Levels
from engine.methods.bayes.primers import NAIVE_BAYES_PRIMER
from engine.methods.bayes.product import LAPLACE, BayesModel, Factor
from engine.methods.bayes.settings import NaiveSettings
from engine.methods.common.case import Case
from engine.methods.common.lessons import lesson_on
from engine.methods.common.model import Steps
from engine.methods.common.settings import priors_of
from engine.methods.mixins import LessonMixin
from engine.methods.model import Method, Model
from engine.progress import Progress
from engine.saved_arrays import Saved
from engine.table.table import Table
from engine.working.marks import Mark
from engine.working.question import Lesson, Question, asked
from engine.working.step import Block, Step


class Form(IntEnum):
    """The numbers are part of the project format."""

    CONSTANT = 0
    CATEGORICAL = 1
    BERNOULLI = 2
    GAUSSIAN = 3
    MULTINOMIAL = 4
    WORD = 5  # multinomial, in a bag of its own


_FORM_NOTES = {
    Form.CATEGORICAL: message("Counted by value: {names}."),
    Form.BERNOULLI: message("Counted as yes or no (Bernoulli): {names}."),
    Form.GAUSSIAN: message("Fitted with a bell curve (Gaussian): {names}."),
    Form.MULTINOMIAL: message("Taken as counts (multinomial): {names}."),
    Form.CONSTANT: message("These never vary, and are left out: {names}."),
}


def _form(feature: Feature, values: Floats, settings: NaiveSettings) -> Form:
    if feature.is_word:
        return Form.WORD if settings.words == "multinomial" else Form.BERNOULLI
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    wanted = (
        dict(settings.columns).get(feature.name, settings.numbers) if feature.is_number else "categorical"
    )
    if wanted == "multinomial" and low < 0:
        raise DataError(
            message("“{name}” has a negative number, so it cannot be a count.", name=feature.name),
            message("Treat it as Gaussian, not multinomial."),
        )
    if not low < high and wanted in ("auto", "gaussian", "categorical"):
        return Form.CONSTANT
    if wanted == "auto":
        return Form.BERNOULLI if (low, high) == (0, 1) and not (values % 1 > 0).any() else Form.GAUSSIAN
    return Form[wanted.upper()]


def _levels(data: Dataset, settings: NaiveSettings, forms: Ints) -> list[Levels]:
    places = np.flatnonzero((forms == Form.CATEGORICAL) | (forms == Form.BERNOULLI)).tolist()
    features = data.schema.features
    return [
        Levels(place, features[place], np.array([0 if features[place].is_word else settings.binarize]))
        for place in places
    ]


@dataclass(frozen=True, eq=False, repr=False)
class NaiveBayes(LessonMixin, BayesModel):
    settings: NaiveSettings
    forms: Annotated[Ints, Saved("forms")]
    counts: Annotated[
        Floats, Saved("counts")
    ]  # of the categorical and Bernoulli columns, one below the other
    moments: Annotated[Floats, Saved("moments")]
    totals: Annotated[Floats, Saved("totals")]  # of the multinomial columns

    @classmethod
    def train(cls, method: Method, data: Dataset, settings: NaiveSettings, progress: Progress) -> Model:
        forms = np.array(
            [_form(*column, settings) for column in zip(data.schema.features, data.x, strict=True)], np.intp
        )
        progress(0.3)
        counts = [tally(data, levels) for levels in _levels(data, settings, forms)]
        return cls(
            method,
            settings,
            data,
            priors_of(data, settings.priors),
            forms,
            np.concatenate([np.empty((0, 1, len(data.schema.classes))), *counts]),
            moments(data, np.flatnonzero(forms == Form.GAUSSIAN)),
            totals(data, np.flatnonzero(forms >= Form.MULTINOMIAL)),
        )

    @cached_property
    def counted(self) -> list[Counted]:
        settings, levels = self.settings, _levels(self.data, self.settings, self.forms)
        tables = np.split(self.counts, np.cumsum([len(each) for each in levels], dtype=np.intp))[:-1]
        return [
            Counted(self.data, each, table, settings.word_alpha if each.feature.is_word else settings.alpha)
            for each, table in zip(levels, tables, strict=True)
        ]

    @cached_property
    def gaussians(self) -> Gaussians:
        return Gaussians(self.data, self.settings, np.flatnonzero(self.forms == Form.GAUSSIAN), self.moments)

    @cached_property
    def bags(self) -> list[Bag]:
        forms = self.forms[self.forms >= Form.MULTINOMIAL]
        return [
            Bag(self.data, np.flatnonzero(self.forms == form), self.totals[forms == form], alpha)
            for form, alpha in (
                (Form.MULTINOMIAL, self.settings.alpha),
                (Form.WORD, self.settings.word_alpha),
            )
            if form in forms
        ]

    def multiply(self, x: Floats, logs: Floats, zeros: Floats) -> None:
        parts: list[Counted | Gaussians | Bag] = [*self.counted, self.gaussians, *self.bags]
        for part in parts:
            part.multiply(x, logs, zeros)

    def jumps(self, place: int) -> Floats | None:
        return next((each.levels.edges for each in self.counted if each.levels.place == place), None)

    def overlays(self) -> tuple[Mark, ...]:
        return tuple(self.gaussians.marks())

    def factors(self, case: Case, place: int) -> list[Factor]:
        found = {each.levels.place: each.factor(case, place) for each in self.counted}
        parts: list[Gaussians | Bag] = [self.gaussians, *self.bags]
        for part in parts:
            for at, column in enumerate(part.places.tolist()):
                if case.is_live or case.x[column] or part is self.gaussians:
                    found[column] = part.factor(at, case, place)
        return [found[column] for column in sorted(found)]

    def training_steps(self) -> Steps:
        makers: dict[int, tuple[Message, Callable[[], list[Block]]]] = {}
        for each in self.counted:
            makers[each.levels.place] = (
                message("The counts of “{name}”", name=each.levels.feature.name),
                each.blocks,
            )
        for at, place in enumerate(self.gaussians.places.tolist()):
            makers[place] = self._bell_curves(at)
        for bag in self.bags:
            title = (
                message("The words")
                if self.forms[bag.places[0]] == Form.WORD
                else message("The multinomial columns")
            )
            makers[int(bag.places[0])] = title, bag.blocks
        return [
            self._first_step,
            *(partial(self._column_step, place, *makers[place]) for place in sorted(makers)),
        ]

    def lessons(self, case: Table) -> list[Lesson]:
        rules = [message("Use naive Bayes.")]
        if len(self.gaussians.places):
            rules.append(
                message("A variance divides by n − 1.")
                if self.settings.variance == "sample"
                else message("A variance divides by n.")
            )
        return [lesson_on(self, case, rules, self._questions)]

    def _questions(self, case: Case) -> Iterator[Question]:
        """The tables of counts are left out, since the case's factors ask for those that matter."""
        priors = self._first_step()
        is_given = self.settings.priors != "data"
        yield Question.giving(priors) if is_given else Question(priors.title, asked(priors.blocks), priors)
        for at, place in enumerate(self.gaussians.places.tolist()):
            step = self._column_step(place, *self._bell_curves(at))
            yield Question(step.title, asked(step.blocks), step)
        yield from self.prediction_questions(case)

    def _bell_curves(self, at: int) -> tuple[Message, Callable[[], list[Block]]]:
        name = self.data.schema.names[self.gaussians.places[at]]
        return message("The bell curves of “{name}”", name=name), partial(self.gaussians.blocks, at)

    def _first_step(self) -> Step:
        said = [
            message(
                "Naive Bayes takes the inputs to be independent within a class, "
                "so each gives a factor of its own."
            )
        ]
        for form, note in _FORM_NOTES.items():
            if names := [
                f.name
                for f, own in zip(self.data.schema.features, self.forms, strict=True)
                if own == form and not f.is_word
            ]:
                said.append(Message(note.template, {"names": quoted(names)}))
        if np.isnan(self.data.x).any():
            said.append(message("A blank is left out of its column’s counts and means."))
        return self.priors_step(*said, *map(note_on_words, self.data.schema.texts))

    def _column_step(self, place: int, title: Message, blocks: Callable[[], list[Block]]) -> Step:
        has_zeros = any(each.levels.place == place and each.has_zeros for each in self.counted)
        return Step(title, tuple(blocks()), marks=self.overlays(), buttons=(LAPLACE,) * has_zeros)

    def notes(self) -> list[Message]:
        return self.gaussians.flatness()

    def to_json(self) -> dict[str, object]:
        return {"priors": self.priors.tolist()}


NAIVE_BAYES = NaiveBayes.entry(
    "naive-bayes",
    message("Naive Bayes"),
    message("Multiplies a class’s prior by how likely each input is in that class."),
    NaiveSettings(),
    NaiveSettings(),
    presets={
        "laplace": (message("Laplace smoothing"), NaiveSettings(alpha=1)),
        "scikit-learn": (
            message("scikit-learn"),
            NaiveSettings(alpha=1, variance="population", var_smoothing=1e-9, binarize=0),
        ),
    },
    primer=NAIVE_BAYES_PRIMER,
)
