"""Partial dependence: the mean prediction when one input is set to each of some values in turn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.data.column import ColumnKind
from engine.formatting import format_percent, format_shortly, format_significant
from engine.messages import Message, message, verbatim
from engine.models.base import Model
from engine.preprocessing.schema import Feature
from engine.progress import Progress
from engine.working.chart import SERIES_COLOURS, Chart, Series, SeriesStyle

_MAX_VALUES = 12
_MAX_ROWS = 100
_MIN_STEADY_SHARE = 0.7  # of all the rises and falls that go one way, for a line to count as going that way
_FLAT = 1e-9


@dataclass(frozen=True, eq=False)
class PartialDependence:
    """Which way one input pushes the predictions."""

    feature: Feature
    values: FloatArray  # encoded
    classes: tuple[str, ...]  # the class of interest, or else several; none where a number is predicted
    means: FloatArray  # classes × values, or 1 × values
    class_codes: tuple[int, ...]  # each class's index among the target's labels, which fixes its colour

    @classmethod
    def compute(
        cls, model: Model, name: str, copies: Sequence[str], progress: Progress
    ) -> "PartialDependence | None":
        """Average over a sample of the training rows. Return None for a text, or an input with no values.

        The inputs named in `copies` move with the input, taking their values from rows that have its value.
        """
        data = model.data
        if data.table.column(name).kind is ColumnKind.TEXT:
            return None
        index = data.schema.feature_names.index(name)
        feature = data.schema.features[index]
        values = _choose_values(feature, data.x[index])
        if not len(values):
            return None
        rng = np.random.default_rng(data.seed)
        sample = rng.permutation(len(data))[:_MAX_ROWS]
        donors = np.concatenate(
            [rng.choice(np.flatnonzero(data.x[index] == value), len(sample)) for value in values]
        )
        cases = np.tile(data.x[:, sample], len(values))
        is_moved = data.schema.feature_mask([name, *copies])
        cases[is_moved] = data.x[np.ix_(is_moved, donors)]
        prediction = model.predict_encoded(cases, progress)
        classes = (
            (data.class_of_interest,)
            if data.class_of_interest
            else data.schema.classes[: len(SERIES_COLOURS)]
        )
        if classes:
            outputs = prediction.probabilities.T[list(map(model.classes.index, classes))]
        else:
            outputs = prediction.labels[None]
        means = outputs.reshape(len(outputs), len(values), -1).mean(axis=2)
        order = np.arange(len(values)) if feature.is_ordered else np.argsort(means[0], kind="stable")
        class_codes = tuple(map(data.target.labels.index, classes))
        return cls(feature, values[order], classes, means[:, order], class_codes)

    def describe(self) -> Message:
        """Return a sentence on which way the input pushes, for the class that it moves most."""
        line = int(np.ptp(self.means, axis=1).argmax())
        means = self.means[line]
        if np.ptp(means) < _FLAT:
            return message("It makes no difference over its usual values.")
        format_mean = format_percent if self.classes else format_significant
        low, high = int(means.argmin()), int(means.argmax())
        words = {
            "subject": message("The chance of “{name}”", name=self.classes[line])
            if self.classes
            else message("The prediction"),
            "least": format_mean(means[low]),
            "most": format_mean(means[high]),
            "low": self._format_value(low),
            "high": self._format_value(high),
        }
        if not self.feature.is_ordered:
            return message("{subject} is {most} with the value “{high}”, and {least} with “{low}”.", **words)
        steps = np.diff(means)
        rising_share = steps.clip(0).sum() / np.abs(steps).sum()
        if rising_share >= _MIN_STEADY_SHARE and low < high:
            return message("{subject} rises with it, from {least} at {low} to {most} at {high}.", **words)
        if rising_share <= 1 - _MIN_STEADY_SHARE and high < low:
            return message("{subject} falls with it, from {most} at {high} to {least} at {low}.", **words)
        return message("{subject} is highest at {high} ({most}), and lowest at {low} ({least}).", **words)

    def _format_value(self, index: int) -> str:
        value = self.values.item(index)
        return (
            format_shortly(value)
            if self.feature.kind is ColumnKind.NUMBER
            else self.feature.format_value(value)
        )

    def chart(self) -> Chart:
        feature = self.feature
        xs = self.values if feature.is_numeric else np.arange(len(self.values), dtype=np.float64)
        names: tuple[str | Message, ...] = self.classes or (message("Mean prediction"),)
        if len(self.classes) == 1:
            y_label = message("Chance of “{name}”", name=self.classes[0])
        else:
            y_label = message("Mean probability") if self.classes else message("Mean prediction")
        style: SeriesStyle = "marked" if feature.is_ordered or len(names) > 1 else "bars"
        class_codes: tuple[int | None, ...] = self.class_codes or (None,)
        return Chart(
            verbatim(feature.name),
            verbatim(feature.name),
            y_label,
            tuple(
                Series(name, xs, ys, style, colour, class_code=code)
                for colour, (name, ys, code) in enumerate(zip(names, self.means, class_codes, strict=True))
            ),
            x_categories=() if feature.is_numeric else tuple(map(feature.format_value, self.values)),
            x_kind=feature.kind if feature.is_numeric else None,
            is_percent_y=bool(self.classes),
        )


def _choose_values(feature: Feature, values: FloatArray) -> FloatArray:
    """Return the commonest categories, or numbers that the training rows have, from nearly least to most."""
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if len(distinct) <= _MAX_VALUES:
        return distinct
    if not feature.is_ordered:
        return distinct[np.argsort(-counts, kind="stable")[:_MAX_VALUES]]
    # The outer quantiles lie close together, since that is where a rare class is often found.
    shares = (1 - np.cos(np.linspace(0.06, 0.94, _MAX_VALUES) * np.pi)) / 2
    return np.unique(np.nanquantile(values, shares, method="nearest"))
