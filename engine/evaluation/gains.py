"""What flagging the likeliest of the tested rows catches, costs and gains."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray, IntArray
from engine.evaluation.evaluation import Evaluation
from engine.evaluation.scheme import ValidationKind
from engine.formatting import format_amount, format_percent
from engine.messages import Message, counted, join_sentences, message
from engine.models.decision import PROBABILITY_DECIMALS, CostMatrix, Costs, round_probabilities
from engine.working.chart import Chart, Series
from engine.working.diagram import format_lift

NO_HELD_OUT_ROWS = message(
    "The model is tested on its own training rows, so it cannot say what it would gain."
)
_MAX_CHART_POINTS = 300
_ROWS_FLAGGED = message("Rows flagged, the likeliest first")
_AT_RANDOM = message("At random")


@dataclass(frozen=True, eq=False)
class GainsCurve:
    """The tested rows in the order in which they would be flagged as the positive class."""

    positive_class: str
    probabilities: FloatArray  # descending, with the shape (rows,)
    caught: IntArray  # the positives among the first 0, 1, 2, … rows, with the shape (rows + 1,)

    @classmethod
    def from_evaluation(cls, evaluation: Evaluation) -> "GainsCurve":
        predictions = evaluation.test_predictions
        assert evaluation.positive_class is not None
        label = predictions.labels.index(evaluation.positive_class)
        order = predictions.likeliest_first(label)
        probabilities = round_probabilities(predictions.ranking_probabilities(label)[order])
        return cls(
            evaluation.positive_class,
            probabilities,
            np.append(0, (predictions.actual[order] == label).cumsum()),
        )

    def __len__(self) -> int:
        return len(self.probabilities)

    @property
    def n_positives(self) -> int:
        return int(self.caught[-1])

    def count_flagged(self, cutoff: float) -> int:
        """Return how many rows have at least this probability."""
        return int(np.count_nonzero(self.probabilities >= round_probabilities(cutoff)))

    def cutoff_for(self, count: int) -> float:
        """Return the cut-off with the fewest decimals that flags this many rows, and any tied with them."""
        probability = float(self.probabilities[min(max(count, 1), len(self)) - 1])
        flagged = self.count_flagged(probability)
        for decimals in range(2, PROBABILITY_DECIMALS):
            cutoff = round(float(np.floor(round(probability * 10**decimals, 6))) / 10**decimals, decimals)
            if self.count_flagged(cutoff) == flagged:
                return cutoff
        return probability

    def cheapest_cutoff(self, costs: Costs) -> float:
        """Return the cut-off that costs least on these rows, among those that flag any."""
        counts = np.flatnonzero(np.diff(self.probabilities, append=-1)) + 1
        return self.cutoff_for(int(counts[self.costs_at(counts, costs).argmin()]))

    def costs_at(self, counts: NDArray[Any], costs: Costs) -> FloatArray:
        """Return the cost of the errors, for each number of rows that are flagged."""
        caught = self.caught[counts]
        return np.asarray(
            costs.missed * (self.n_positives - caught) + costs.false_alarm * (counts - caught), np.float64
        )

    def spread_counts(self, max_points: int = _MAX_CHART_POINTS) -> IntArray:
        """Return evenly spread numbers of rows, from none to all."""
        return np.linspace(0, len(self), min(len(self) + 1, max_points)).round().astype(np.intp)

    def gains_chart(self, name: str) -> Chart:
        counts = self.spread_counts()
        title = message("Gains: how many rows of “{name}” are caught", name=self.positive_class)
        return self._build_chart(title, message("Caught"), name, counts, self.caught[counts])

    def lift_chart(self, name: str) -> Chart:
        counts = self.spread_counts()[1:]
        title = message(
            "Lift: how many times the average rate of “{name}” the flagged rows have",
            name=self.positive_class,
        )
        lifts = self.caught[counts] / counts * len(self) / max(self.n_positives, 1)
        line = Series(name, counts.astype(np.float64), lifts, colour=0)
        chance = Series(_AT_RANDOM, np.array([0.0, len(self)]), np.ones(2), "dashed")
        return Chart(title, _ROWS_FLAGGED, message("Lift"), (line, chance))

    def cost_chart(self, name: str, costs: Costs, max_points: int = _MAX_CHART_POINTS) -> Chart:
        counts = self.spread_counts(max_points)
        title = message("Cost: what the misses and the false alarms add up to")
        return self._build_chart(title, message("Cost"), name, counts, self.costs_at(counts, costs))

    def _build_chart(
        self, title: Message, y_label: Message, name: str, counts: IntArray, ys: NDArray[Any]
    ) -> Chart:
        """Return a chart of the model's line. Flagging at random goes straight from its start to its end."""
        line = Series(name, counts.astype(np.float64), ys.astype(np.float64), colour=0)
        chance = Series(_AT_RANDOM, line.xs[[0, -1]], line.ys[[0, -1]], "dashed")
        return Chart(title, _ROWS_FLAGGED, y_label, (line, chance))


@dataclass(frozen=True, eq=False)
class DecisionOutcome:
    """What a model's answers on the tested rows come to, beside the best that can be done without it."""

    evaluation: Evaluation

    @property
    def is_held_out(self) -> bool:
        return self.evaluation.validation_kind is not ValidationKind.TRAINING

    @property
    def has_cutoff(self) -> bool:
        """Whether rows are flagged as one class, and not each given the class that costs least."""
        evaluation = self.evaluation
        return evaluation.positive_class in evaluation.classes and not isinstance(
            evaluation.decision.costs, CostMatrix
        )

    @property
    def n_rows(self) -> int:
        return len(self.evaluation.test_predictions)

    @property
    def n_positives(self) -> int:
        return int(self._confusion[self._label].sum())

    @property
    def flagged(self) -> int:
        return int(self._confusion[:, self._label].sum())

    @property
    def caught(self) -> int:
        return int(self._confusion[self._label, self._label])

    @property
    def lift(self) -> float | None:
        """The rate of the positive class among the flagged rows, over that among all. None if undefined."""
        if not (self.flagged and self.n_positives):
            return None
        return self.caught * self.n_rows / (self.flagged * self.n_positives)

    @cached_property
    def cost_matrix(self) -> FloatArray:
        """The cost of each error, as actual × predicted labels. Without costs, an error costs 1."""
        costs = self.evaluation.decision.costs or Costs()
        return costs.matrix(self.evaluation.test_predictions.labels, self._label if self.has_cutoff else 0)

    @property
    def cost(self) -> float:
        return float((self._confusion * self.cost_matrix).sum())

    @cached_property
    def costs_without_model(self) -> list[tuple[Message, float]]:
        """The cost, with its description, of each way to decide that does not look at the rows."""
        evaluation = self.evaluation
        labels = evaluation.test_predictions.labels
        by_answer = self._confusion.sum(axis=1) @ self.cost_matrix
        if not self.has_cutoff:
            return [
                (message("Always answering “{name}”", name=name), by_answer.item(labels.index(name)))
                for name in evaluation.classes
            ]
        for_all = by_answer.item(self._label)
        for_none = by_answer.item(self._label - 1)  # any other class
        count = min(evaluation.tested_capacity or self.n_rows, self.n_rows)
        if count == self.n_rows:
            most = message("Flagging every row")
        else:
            most = counted("Flagging one row at random", "Flagging {n} rows at random", count)
        return [
            (message("Flagging no row"), for_none),
            (most, for_none + (for_all - for_none) * count / self.n_rows),
        ]

    @property
    def baseline_cost(self) -> float:
        """The least that the errors can be expected to cost without a model."""
        return min(cost for _description, cost in self.costs_without_model)

    @property
    def gain(self) -> float:
        return self.baseline_cost - self.cost

    def describe(self) -> Message:
        """Return a few sentences on what the decision catches and gains."""
        if not self.is_held_out:
            return NO_HELD_OUT_ROWS
        competition = None
        if self.evaluation.is_capacity_for_unlabelled and self.evaluation.population != self.n_rows:
            competition = message("Only the rows with a blank target compete for the capacity.")
        return join_sentences(
            self._describe_catch(), self._describe_gain(), competition, self._describe_scale()
        )

    def describe_briefly(self) -> Message:
        """Return the description without the costs, for a reader who sees those beside it."""
        if not (self.is_held_out and self.has_cutoff):
            return self.describe()
        return join_sentences(self._describe_catch(), self._describe_scale())

    def _describe_catch(self) -> Message | None:
        if not self.has_cutoff:
            return None
        counts = {"rows": self.n_rows, "positives": self.n_positives, "name": self.evaluation.positive_class}
        if not self.flagged:
            return message(
                "None of the {rows} tested rows is flagged, so all {positives} of “{name}” are missed.",
                **counts,
            )
        return message(
            "Flagging {flagged} of the {rows} tested rows catches {caught} of the {positives} “{name}” "
            "({share}), {lift} times as many as at random.",
            flagged=self.flagged,
            caught=self.caught,
            share=format_percent(self.caught / max(self.n_positives, 1)),
            lift=format_lift(self.lift or 0),
            **counts,
        )

    def _describe_gain(self) -> Message | None:
        if self.evaluation.decision.costs is None:
            return None
        way, baseline = min(self.costs_without_model, key=lambda option: option[1])
        amounts = {"cost": format_amount(self.cost), "baseline": format_amount(baseline), "way": way}
        if self.gain <= 0:
            return message(
                "The errors cost {cost}. {way} would cost {baseline}, so nothing is gained.",
                **amounts,
            )
        return message(
            "The errors cost {cost}. {way}, the best without a model, would cost {baseline}: "
            "a gain of {gain}.",
            gain=format_amount(self.gain),
            **amounts,
        )

    def _describe_scale(self) -> Message | None:
        """Return what the figures come to for the whole table, if the tested rows are more or fewer."""
        evaluation = self.evaluation
        population = evaluation.population
        if population == self.n_rows:
            return None
        sentences = []
        if evaluation.tested_capacity:
            sentences.append(
                message(
                    "The capacity of {capacity} is for {rows} rows, so it is scaled to {part} for the test.",
                    part=evaluation.tested_capacity,
                    capacity=evaluation.decision.capacity,
                    rows=population,
                )
            )
        if evaluation.decision.costs and self.gain > 0:
            gain = format_amount(self.gain * population / self.n_rows)
            sentences.append(
                message("On all {rows} rows the gain would be about {gain}.", rows=population, gain=gain)
            )
        return join_sentences(*sentences) if sentences else None

    @property
    def _confusion(self) -> IntArray:
        return self.evaluation.test_predictions.confusion_matrix

    @property
    def _label(self) -> int:
        return self.evaluation.test_predictions.labels.index(self.evaluation.positive_class)
