"""Naive Bayes, with a form of factor for each column."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, message, quote_names
from engine.models.base import Method, Model
from engine.models.bayes.base import USE_LAPLACE_SMOOTHING, BayesModel, LikelihoodFactor
from engine.models.bayes.categorical import CategoricalLikelihood, count_levels
from engine.models.bayes.discrete_feature import DiscreteFeature
from engine.models.bayes.gaussian import GaussianLikelihood, compute_moments
from engine.models.bayes.help import NAIVE_BAYES_HELP
from engine.models.bayes.multinomial import MultinomialLikelihood, sum_by_class
from engine.models.bayes.settings import NaiveBayesSettings
from engine.models.common.case import Case
from engine.models.common.lessons import build_prediction_lesson
from engine.models.common.scoring_model import StepBuilders
from engine.models.common.settings import compute_priors
from engine.models.mixins import LessonMixin
from engine.preprocessing.dataset import Dataset, vocabulary_note
from engine.preprocessing.schema import Feature
from engine.progress import Progress
from engine.saved_arrays import Saved
from engine.working.overlays import Overlay
from engine.working.question import Lesson, Question, to_question_parts
from engine.working.step import Step, StepBlock


class LikelihoodKind(IntEnum):
    """The numbers are part of the project format."""

    CONSTANT = 0
    CATEGORICAL = 1
    BERNOULLI = 2
    GAUSSIAN = 3
    MULTINOMIAL = 4
    WORD = 5  # multinomial, in a bag of its own


_FORM_NOTES = {
    LikelihoodKind.CATEGORICAL: message("Counted by value: {names}."),
    LikelihoodKind.BERNOULLI: message("Counted as yes or no (Bernoulli): {names}."),
    LikelihoodKind.GAUSSIAN: message("Fitted with a bell curve (Gaussian): {names}."),
    LikelihoodKind.MULTINOMIAL: message("Taken as counts (multinomial): {names}."),
    LikelihoodKind.CONSTANT: message("These never vary, and are left out: {names}."),
}


def _form(feature: Feature, values: FloatArray, settings: NaiveBayesSettings) -> LikelihoodKind:
    if feature.is_word_count:
        return LikelihoodKind.WORD if settings.words == "multinomial" else LikelihoodKind.BERNOULLI
    low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    wanted = (
        dict(settings.columns).get(feature.name, settings.numbers) if feature.is_numeric else "categorical"
    )
    if wanted == "multinomial" and low < 0:
        raise DataError(
            message("“{name}” has a negative number, so it cannot be a count.", name=feature.name),
            message("Treat it as Gaussian, not multinomial."),
        )
    if not low < high and wanted in ("auto", "gaussian", "categorical"):
        return LikelihoodKind.CONSTANT
    if wanted == "auto":
        return (
            LikelihoodKind.BERNOULLI
            if (low, high) == (0, 1) and not (values % 1 > 0).any()
            else LikelihoodKind.GAUSSIAN
        )
    return LikelihoodKind[wanted.upper()]


def _levels(data: Dataset, settings: NaiveBayesSettings, forms: IntArray) -> list[DiscreteFeature]:
    places = np.flatnonzero(
        (forms == LikelihoodKind.CATEGORICAL) | (forms == LikelihoodKind.BERNOULLI)
    ).tolist()
    features = data.schema.features
    return [
        DiscreteFeature(
            place, features[place], np.array([0 if features[place].is_word_count else settings.binarize])
        )
        for place in places
    ]


@dataclass(frozen=True, eq=False, repr=False)
class NaiveBayes(LessonMixin, BayesModel):
    settings: NaiveBayesSettings
    likelihood_kinds: Annotated[IntArray, Saved("forms")]
    counts: Annotated[
        FloatArray, Saved("counts")
    ]  # of the categorical and Bernoulli columns, one below the other
    moments: Annotated[FloatArray, Saved("moments")]
    totals: Annotated[FloatArray, Saved("totals")]  # of the multinomial columns

    @classmethod
    def train(cls, method: Method, data: Dataset, settings: NaiveBayesSettings, progress: Progress) -> Model:
        forms = np.array(
            [_form(*column, settings) for column in zip(data.schema.features, data.x, strict=True)], np.intp
        )
        progress(0.3)
        counts = [count_levels(data, levels) for levels in _levels(data, settings, forms)]
        return cls(
            method,
            settings,
            data,
            compute_priors(data, settings.priors),
            forms,
            np.concatenate([np.empty((0, 1, len(data.schema.classes))), *counts]),
            compute_moments(data, np.flatnonzero(forms == LikelihoodKind.GAUSSIAN)),
            sum_by_class(data, np.flatnonzero(forms >= LikelihoodKind.MULTINOMIAL)),
        )

    @cached_property
    def categorical_likelihoods(self) -> list[CategoricalLikelihood]:
        settings, levels = self.settings, _levels(self.data, self.settings, self.likelihood_kinds)
        tables = np.split(self.counts, np.cumsum([len(each) for each in levels], dtype=np.intp))[:-1]
        return [
            CategoricalLikelihood(
                self.data, each, table, settings.word_alpha if each.feature.is_word_count else settings.alpha
            )
            for each, table in zip(levels, tables, strict=True)
        ]

    @cached_property
    def gaussian_likelihood(self) -> GaussianLikelihood:
        return GaussianLikelihood(
            self.data,
            self.settings,
            np.flatnonzero(self.likelihood_kinds == LikelihoodKind.GAUSSIAN),
            self.moments,
        )

    @cached_property
    def multinomial_likelihoods(self) -> list[MultinomialLikelihood]:
        forms = self.likelihood_kinds[self.likelihood_kinds >= LikelihoodKind.MULTINOMIAL]
        return [
            MultinomialLikelihood(
                self.data, np.flatnonzero(self.likelihood_kinds == form), self.totals[forms == form], alpha
            )
            for form, alpha in (
                (LikelihoodKind.MULTINOMIAL, self.settings.alpha),
                (LikelihoodKind.WORD, self.settings.word_alpha),
            )
            if form in forms
        ]

    def add_log_likelihoods(self, x: FloatArray, logs: FloatArray, zeros: FloatArray) -> None:
        parts: list[CategoricalLikelihood | GaussianLikelihood | MultinomialLikelihood] = [
            *self.categorical_likelihoods,
            self.gaussian_likelihood,
            *self.multinomial_likelihoods,
        ]
        for part in parts:
            part.add_log_likelihoods(x, logs, zeros)

    def bin_edges_for(self, place: int) -> FloatArray | None:
        return next(
            (
                each.levels.bin_edges
                for each in self.categorical_likelihoods
                if each.levels.feature_index == place
            ),
            None,
        )

    def overlays(self) -> tuple[Overlay, ...]:
        return tuple(self.gaussian_likelihood.overlays())

    def factors(self, case: Case, place: int) -> list[LikelihoodFactor]:
        found = {each.levels.feature_index: each.factor(case, place) for each in self.categorical_likelihoods}
        parts: list[GaussianLikelihood | MultinomialLikelihood] = [
            self.gaussian_likelihood,
            *self.multinomial_likelihoods,
        ]
        for part in parts:
            for at, column in enumerate(part.feature_indices.tolist()):
                if case.for_spreadsheet or case.x[column] or part is self.gaussian_likelihood:
                    found[column] = part.factor(at, case, place)
        return [found[column] for column in sorted(found)]

    def training_steps(self) -> StepBuilders:
        makers: dict[int, tuple[Message, Callable[[], list[StepBlock]]]] = {}
        for each in self.categorical_likelihoods:
            makers[each.levels.feature_index] = (
                message("The counts of “{name}”", name=each.levels.feature.name),
                each.training_blocks,
            )
        for at, place in enumerate(self.gaussian_likelihood.feature_indices.tolist()):
            makers[place] = self._bell_curves(at)
        for bag in self.multinomial_likelihoods:
            title = (
                message("The words")
                if self.likelihood_kinds[bag.feature_indices[0]] == LikelihoodKind.WORD
                else message("The multinomial columns")
            )
            makers[int(bag.feature_indices[0])] = title, bag.training_blocks
        return [
            self._first_step,
            *(partial(self._column_step, place, *makers[place]) for place in sorted(makers)),
        ]

    def lessons(self, case: Table) -> list[Lesson]:
        rules = [message("Use naive Bayes.")]
        if len(self.gaussian_likelihood.feature_indices):
            rules.append(
                message("A variance divides by n − 1.")
                if self.settings.variance == "sample"
                else message("A variance divides by n.")
            )
        return [build_prediction_lesson(self, case, rules, self._questions)]

    def _questions(self, case: Case) -> Iterator[Question]:
        """The tables of counts are left out, since the case's factors ask for those that matter."""
        priors = self._first_step()
        is_given = self.settings.priors != "data"
        yield (
            Question.from_given_step(priors)
            if is_given
            else Question(priors.title, to_question_parts(priors.blocks), priors)
        )
        for at, place in enumerate(self.gaussian_likelihood.feature_indices.tolist()):
            step = self._column_step(place, *self._bell_curves(at))
            yield Question(step.title, to_question_parts(step.blocks), step)
        yield from self.prediction_questions(case)

    def _bell_curves(self, at: int) -> tuple[Message, Callable[[], list[StepBlock]]]:
        name = self.data.schema.feature_names[self.gaussian_likelihood.feature_indices[at]]
        return message("The bell curves of “{name}”", name=name), partial(
            self.gaussian_likelihood.training_blocks, at
        )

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
                for f, own in zip(self.data.schema.features, self.likelihood_kinds, strict=True)
                if own == form and not f.is_word_count
            ]:
                said.append(Message(note.template, {"names": quote_names(names)}))
        if np.isnan(self.data.x).any():
            said.append(message("A blank is left out of its column’s counts and means."))
        return self.priors_step(*said, *map(vocabulary_note, self.data.schema.text_inputs))

    def _column_step(self, place: int, title: Message, blocks: Callable[[], list[StepBlock]]) -> Step:
        has_zeros = any(
            each.levels.feature_index == place and each.has_zeros for each in self.categorical_likelihoods
        )
        return Step(
            title, tuple(blocks()), overlays=self.overlays(), buttons=(USE_LAPLACE_SMOOTHING,) * has_zeros
        )

    def notes(self) -> list[Message]:
        return self.gaussian_likelihood.zero_variance_notes()

    def to_json(self) -> dict[str, object]:
        return {"priors": self.priors.tolist()}


NAIVE_BAYES = NaiveBayes.build_method(
    "naive-bayes",
    message("Naive Bayes"),
    message("Multiplies a class’s prior by how likely each input is in that class."),
    NaiveBayesSettings(),
    NaiveBayesSettings(),
    presets={
        "laplace": (message("Laplace smoothing"), NaiveBayesSettings(alpha=1)),
        "scikit-learn": (
            message("scikit-learn"),
            NaiveBayesSettings(alpha=1, variance="population", var_smoothing=1e-9, binarize=0),
        ),
    },
    help=NAIVE_BAYES_HELP,
)
