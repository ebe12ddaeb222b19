"""A tree's Calculator.

Each node has a row, whose formula looks only at its parent's. So no formula grows with the tree.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import FloatArray
from engine.data.addresses import absolute_address, absolute_range, cell_address
from engine.data.table import Table
from engine.export.report.input_cells import InputCells, match_count_formula
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.limits import MAX_COLUMNS
from engine.export.xlsx.workbook import ExcelValue, LiveFormula, WorkbookWriter
from engine.messages import Message, _, message
from engine.models.base import Model
from engine.models.capabilities import FittedTree
from engine.preprocessing.schema import Feature
from engine.working.conditions import RELATION_SIGNS, Condition, Relation
from engine.working.diagram import TreeDiagram, TreeFlow

_MOST_NODES = 20_000
_FIRST_INPUT = 4  # its row
_TIE = 10  # decimals to which probabilities are compared
_NODE, _PARENT, _BRANCH, _FIRST_CASE = range(4)  # the columns of the table of nodes


def write_tree_calculator(
    book: WorkbookWriter, sheet: Any, model: Model, tree: FittedTree, cases: Table
) -> Message | None:
    """Returns why there is none."""
    diagram = tree.diagram()
    if len(diagram.parent) > _MOST_NODES:
        return message(
            "The tree has more than {n} nodes, which is too many for the Calculator. Prune it.", n=_MOST_NODES
        )
    page = SheetLayout(book, sheet, [30, *[24] * len(cases), 40])
    page.put_line(0, _("Calculator"), "title")
    _TreeCalculator(page, model, diagram, tree.flowchart(), cases).write()
    page.write()
    return None


class _TreeCalculator:
    def __init__(
        self, page: SheetLayout, model: Model, diagram: TreeDiagram, chart: TreeFlow, cases: Table
    ) -> None:
        self._diagram = diagram
        self._page, self._model, self._chart, self._cases = page, model, chart, cases
        schema = model.data.schema
        asked = {condition.column for condition in chart.conditions if condition}
        self._features = {feature.name: feature for feature in schema.features if feature.name in asked}
        self._input_rows = {name: _FIRST_INPUT + place for place, name in enumerate(self._features)}
        self._x = schema.encode(cases)
        self._answer_row = _FIRST_INPUT + len(self._features) + 2
        self._lists_row = self._answer_row + len(model.classes) + 4
        self._root_row = self._lists_row + len(self._features) + 4
        # After each case's weight at a node come its weights at rest, then the node's own figures.
        self._gap_column = _FIRST_CASE + 2 * len(cases)
        self._operand_column = self._gap_column + 1 + chart.node_values.shape[1]

    def write(self) -> None:
        page = self._page
        page.put_line(
            1,
            _(
                "Type a case into the yellow cells. Leave a cell empty for a value that is not known. "
                "Only the inputs that the model asks about are listed."
            ),
            "muted wrap",
        )
        page.put_line(_FIRST_INPUT - 1, _("The case"), "section")
        page.put_line(self._answer_row - 1, _("The model’s answer"), "section")
        page.put_line(
            self._lists_row - 2, _("All below is the working of this sheet. Leave it as it is."), "muted"
        )
        for place, feature in enumerate(self._features.values()):
            self._write_input(place, feature)
        self._write_nodes()
        for case in range(len(self._cases)):
            self._write_answer(case, self._write_weights(case))
        page.sheet.print_area(0, 0, self._lists_row - 3, len(page.widths) - 1)

    def _write_input(self, place: int, feature: Feature) -> None:
        page, row, listed = self._page, _FIRST_INPUT + place, ""
        if not feature.is_numeric:
            names = feature.categories[: MAX_COLUMNS - 1]
            for at, name in enumerate((feature.name, *names)):
                page.put(self._lists_row + place, at, name, "faint text")
            listed = absolute_range(self._lists_row + place, 1, self._lists_row + place, max(len(names), 1))
        values = self._x[self._model.data.schema.feature_names.index(feature.name)]
        InputCells(page, row, feature, listed).write(self._cases, values)

    def _write_nodes(self) -> None:
        page, chart, cases = self._page, self._chart, len(self._cases)
        answers = self._model.classes or [self._model.data.schema.target]
        headings = [
            _("Node"),
            _("Parent"),
            _("Branch"),
            *[_("Weight")] * cases,
            *[_("At rest")] * cases,
            _("Part of a blank"),
            *answers,
            _("Values"),
        ]
        for column, heading in enumerate(headings):
            page.put(self._root_row - 1, column, heading, "heading boxed text")
        for node, condition in enumerate(chart.conditions):
            row = self._root_row + node
            page.put(row, _NODE, int(chart.node_ids[node]) + 1, "muted left")
            for place, answer in enumerate(chart.node_values[node].tolist()):
                page.put(row, self._gap_column + 1 + place, answer, "muted decimals")
            if condition:
                page.put(row, _PARENT, int(chart.node_ids[chart.parent[node]]) + 1, "muted left")
                page.put(
                    row,
                    _BRANCH,
                    replace(condition, includes_missing=False, other_operands=condition.other_operands[:3])
                    .phrase()
                    .text()
                    + "…" * (len(condition.other_operands) > 3),
                    "muted text",
                )
                page.put(row, self._gap_column, condition.missing_weight, "muted decimals")
                for place, operand in enumerate(condition.operands):
                    page.put(
                        row,
                        self._operand_column + place,
                        operand.value,
                        "muted text" if isinstance(operand.value, str) else "muted",
                    )

    def _write_weights(self, case: int) -> FloatArray:
        """Returns the weights at rest."""
        page, chart, column = self._page, self._chart, _FIRST_CASE + case
        weights = self._diagram.node_weights(self._x[:, case : case + 1])
        at_rest = weights - np.bincount(chart.parent[1:], weights[1:], len(weights))
        starts = np.searchsorted(chart.parent, np.arange(len(weights) + 1)) + self._root_row
        for node, condition in enumerate(chart.conditions):
            row = self._root_row + node
            weight: ExcelValue = 1
            if condition:
                above = cell_address(self._root_row + int(chart.parent[node]), column)
                weight = LiveFormula(
                    f"IF({above}=0,0,{above}*{self._passes(condition, row, case)})", float(weights[node])
                )
            page.put(row, column, weight, "decimals")
            children = (
                f"-SUM({absolute_range(int(starts[node]), column, int(starts[node + 1]) - 1, column)})"
                * bool(starts[node + 1] > starts[node])
            )
            page.put(
                row,
                column + len(self._cases),
                LiveFormula(cell_address(row, column) + children, float(at_rest[node])),
                "decimals",
            )
        return at_rest

    def _passes(self, condition: Condition, row: int, case: int) -> str:
        """The part of the case that goes down this branch."""
        cell = absolute_address(self._input_rows[condition.column], 1 + case)
        is_known = (
            f"ISNUMBER({cell})" if self._features[condition.column].is_numeric else f'TRIM({cell}&"")<>""'
        )
        if condition.operand is None:
            test = str(int(condition.relation is Relation.NOT_MISSING))
        elif condition.relation in RELATION_SIGNS:
            test = (
                f"IF({cell}{RELATION_SIGNS[condition.relation]}{cell_address(row, self._operand_column)},1,0)"
            )
        else:
            listed = absolute_range(
                row, self._operand_column, row, self._operand_column + len(condition.operands) - 1
            )
            sign = ">" if condition.relation is Relation.IS else "="
            test = f"IF({match_count_formula(self._features[condition.column], cell, listed)}{sign}0,1,0)"
        return f"IF({is_known},{test},{cell_address(row, self._gap_column)})"

    def _write_answer(self, case: int, at_rest: FloatArray) -> None:
        page, row, classes, last = (
            self._page,
            self._answer_row,
            self._model.classes,
            self._root_row + len(at_rest) - 1,
        )

        def total(place: int) -> str:
            resting, answers = _FIRST_CASE + len(self._cases) + case, self._gap_column + 1 + place
            ranges = (absolute_range(self._root_row, column, last, column) for column in (resting, answers))
            return f"SUMPRODUCT({','.join(ranges)})"

        values = (at_rest @ self._chart.node_values).tolist()
        page.put(row, 0, self._model.data.schema.target, "bold wrap text")
        if not classes:
            page.put(row, 1 + case, LiveFormula(total(0), values[0]), "best boxed right decimals")
            return
        for place, name in enumerate(classes):
            page.put(row + 1 + place, 0, _("Probability of “{name}”", name=name), "muted wrap")
            page.put(
                row + 1 + place,
                1 + case,
                LiveFormula(f"ROUND({total(place)},{_TIE})", round(values[place], _TIE)),
                "right percent",
            )
        names = absolute_range(
            self._root_row - 1, self._gap_column + 1, self._root_row - 1, self._gap_column + len(classes)
        )
        shares = absolute_range(row + 1, 1 + case, row + len(classes), 1 + case)
        answer = classes[int(np.argmax(np.round(values, _TIE)))]
        page.put(
            row,
            1 + case,
            LiveFormula(f"INDEX({names},1,MATCH(MAX({shares}),{shares},0))", answer),
            "best boxed right",
        )
