"""The working of how a tree-augmented network is learnt: the mutual information, and the spanning tree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import FloatArray, IntArray
from engine.messages import message
from engine.models.bayes.categorical import count_levels
from engine.models.bayes.discrete_feature import DiscreteFeature
from engine.models.bayes.structure_learning import TIE_DECIMALS
from engine.models.common.step_parts import (
    CLASS_HEADING,
    class_condition,
    labelled_row_conditions,
    lazy_grid,
    make_count,
)
from engine.preprocessing.dataset import Dataset
from engine.working.conditions import Condition
from engine.working.expr import (
    Either,
    Indicator,
    Log,
    Number,
    Product,
    Ratio,
    Reduction,
    Result,
    Vector,
    given_result,
)
from engine.working.notation import TextRun, function_call, operator, text_run, variable
from engine.working.step import Formula, LabelledTree, Step, StepBlock, StepCell

_MAX_TERMS = 200  # a longer sum is not shown
_INFORMATION_HEADING = message("Information")


@dataclass(frozen=True, eq=False)
class StructureSteps:
    """The steps that find the tree over two or more features. A node is an index into `features`."""

    data: Dataset
    features: Sequence[DiscreteFeature]
    mutual_information: FloatArray  # nodes × nodes, in bits

    def information_step(self) -> Step:
        """Return the step that works out the strongest pair's information, and lists that of every pair."""
        pairs = np.array(np.triu_indices(len(self.features), 1)).T
        weights = self.mutual_information[pairs[:, 0], pairs[:, 1]].round(TIE_DECIMALS)
        ranked_pairs = pairs[np.argsort(-weights, kind="stable")]

        def table_row(row: int) -> list[StepCell]:
            return self._pair_cells(*ranked_pairs[row].tolist())

        first, second = ranked_pairs[0]
        strongest_pair = _PairInformation(self.data, self.features[first], self.features[second])
        headings = [message("Input"), message("Other input"), _INFORMATION_HEADING]
        blocks = (
            message(
                "The conditional mutual information says, in bits, how much one input "
                "tells of another once the class is known."
            ),
            *strongest_pair.blocks(),
            message("The same for every pair:"),
            lazy_grid(headings, len(ranked_pairs), table_row),
        )
        return Step(message("Conditional mutual information"), blocks)

    def network_step(self, join_order: IntArray, parents: IntArray, graph: LabelledTree) -> Step:
        """Return the step that lists the nodes as they join the tree, each with its parent."""

        def table_row(row: int) -> list[StepCell]:
            node = int(join_order[row + 1])  # the root has no row
            return self._pair_cells(node, int(parents[node]))

        explanation = message(
            "The tree starts at “{root}”. Again and again, the input with the "
            "strongest link to the tree joins it. "
            "That gives the tree with the most information in all.",
            root=self.features[join_order[0]].name,
        )
        headings = [message("Joins"), message("Parent"), _INFORMATION_HEADING]
        table = lazy_grid(headings, len(join_order) - 1, table_row)
        return Step(message("The network"), (explanation, table), graph=graph)

    def _pair_cells(self, first: int, second: int) -> list[StepCell]:
        """Return the names of two nodes, and their conditional mutual information."""
        low, high = sorted((first, second))  # a pair has one key, in either order
        information = given_result(f"information{low}/{high}", (), self.mutual_information[low, high])
        return [self.features[first].name, self.features[second].name, information]


@dataclass(frozen=True, eq=False)
class _PairInformation:
    """The working of I(X; Y | class) for two features. `x` and `y` are their levels."""

    data: Dataset
    x_feature: DiscreteFeature
    y_feature: DiscreteFeature

    @cached_property
    def _counts(self) -> FloatArray:
        """The numbers of rows, with shape (x levels, y levels, classes)."""
        return count_levels(self.data, self.x_feature, self.y_feature)[:, :-1]

    def blocks(self) -> list[StepBlock]:
        """Return the first term, a table of all terms and their sum, or nothing if there are too many."""
        schema = self.data.schema
        cells = np.argwhere(self._counts.transpose(2, 0, 1)).tolist()  # each is (class index, x, y)
        if not 0 < len(cells) <= _MAX_TERMS:
            return []
        terms = [self._term(index, *cell) for index, cell in enumerate(cells)]

        def table_row(row: int) -> list[StepCell]:
            class_index, x, y = cells[row]
            return [
                schema.classes[class_index],
                self.x_feature.level_label(x),
                self.y_feature.level_label(y),
                self._joint_count(class_index, x, y),
                terms[row],
            ]

        symbol = function_call(
            "I",
            text_run(self.x_feature.name),
            TextRun("; "),
            text_run(self.y_feature.name),
            operator("|"),
            text_run(schema.target),
        )
        total = Reduction(Vector.from_results("pair terms", (variable("t", "i"),), terms))
        headings: list[StepCell] = [CLASS_HEADING, self.x_feature.name, self.y_feature.name, "n", "t"]
        return [
            message("For the strongest pair, each combination of values that occurs gives a term t."),
            Formula(terms[0]),
            lazy_grid(headings, len(cells), table_row),
            Formula(Result("pair information", symbol, total)),
        ]

    def _term(self, index: int, class_index: int, x: int, y: int) -> Result:
        """Return the term n_xyc / n · log₂(n_xyc · n_c / (n_xc · n_yc)), which is at `index` in the sum."""
        has_x = self.x_feature.not_missing_condition
        has_y = self.y_feature.not_missing_condition
        counts = self._counts[..., class_index]
        n = make_count("pair size", self._counts.sum(), *labelled_row_conditions(self.data), has_x, has_y)
        n_xyc = self._joint_count(class_index, x, y)
        n_c = self._count("c", "", class_index, counts.sum(), has_x, has_y)
        n_xc = self._count("xc", str(x), class_index, counts[x].sum(), *self.x_feature.conditions(x), has_y)
        n_yc = self._count(
            "yc", str(y), class_index, counts[:, y].sum(), has_x, *self.y_feature.conditions(y)
        )
        bits = Product(Ratio(n_xyc, n), Log(Ratio(Product(n_xyc, n_c), Product(n_xc, n_yc))))
        return Result(
            f"pair term{index}",
            (variable("t", str(index + 1)),),
            Either(Indicator(n_xyc, ">", Number(0)), bits, Number(0)),
        )

    def _joint_count(self, class_index: int, x: int, y: int) -> Result:
        conditions = (*self.x_feature.conditions(x), *self.y_feature.conditions(y))
        return self._count("xyc", f"{x}/{y}", class_index, self._counts[x, y, class_index], *conditions)

    def _count(
        self, subscript: str, key: str, class_index: int, value: float, *conditions: Condition
    ) -> Result:
        """Return the number of one class's rows that meet `conditions`, written as n with a subscript."""
        count = make_count(
            f"pair {subscript}{key}/{class_index}",
            value,
            class_condition(self.data, class_index),
            *conditions,
        )
        return replace(count, symbol=(variable("n", subscript),))
