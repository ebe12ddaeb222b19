"""A tree's Calculator.

Each node has a row, whose formula looks only at its parent's. So no formula grows with the tree.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import FloatArray
from engine.data.addresses import absolute_address, absolute_range, cell_address
from engine.export.report.case_cells import CaseCells
from engine.export.report.input_cells import HelperCells
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.table_sheet import value_style
from engine.export.xlsx.workbook import ExcelValue, LiveFormula, WorkbookWriter
from engine.messages import Message, _, message
from engine.models.base import Model
from engine.models.capabilities import FittedTree
from engine.preprocessing.schema import Feature
from engine.working.conditions import RELATION_SIGNS, Condition, Relation
from engine.working.diagram import TreeDiagram

_MAX_NODES = 20_000
_FIRST_INPUT_ROW = 4
_MAX_OTHER_OPERANDS_SHOWN = 3  # in a branch's label
_TIE_DECIMALS = 10  # decimals to which probabilities are compared
_NODE, _PARENT, _BRANCH, _FIRST_CASE = range(4)  # the columns of the table of nodes


def find_tested_features(model: Model, tree: FittedTree) -> list[Feature]:
    """Return the features that the tree asks about."""
    tested = {condition.column for condition in tree.flowchart().conditions if condition}
    return [feature for feature in model.data.schema.features if feature.name in tested]


def write_tree_calculator(
    book: WorkbookWriter, sheet: Any, model: Model, tree: FittedTree, case_cells: CaseCells
) -> Message | None:
    """Write a tree's Calculator and return None, or return the reason why the tree cannot have one."""
    diagram = tree.diagram()
    if len(diagram.parent) > _MAX_NODES:
        return message(
            "The tree has more than {n} nodes, which is too many for the Calculator. Prune it.", n=_MAX_NODES
        )
    page = SheetLayout(book, sheet, [30, *[24] * len(case_cells.cases), 40])
    page.put_line(0, _("Calculator"), "title")
    _TreeCalculator(page, model, tree, diagram, case_cells).write()
    page.write()
    return None


class _TreeCalculator:
    """Lays out the case, the predictions, the helper cells and the table of nodes, in that order."""

    def __init__(
        self, page: SheetLayout, model: Model, tree: FittedTree, diagram: TreeDiagram, case_cells: CaseCells
    ) -> None:
        self._diagram = diagram
        self._page = page
        self._model = model
        self._flow = flow = tree.flowchart()
        self._case_cells = case_cells
        self._cases = cases = case_cells.cases
        self._features = {feature.name: feature for feature in find_tested_features(model, tree)}
        self._words = [feature for feature in self._features.values() if feature.is_word_count]
        self._x = model.data.schema.encode(cases)
        self._prediction_row = _FIRST_INPUT_ROW + len(self._words) + case_cells.row_count + 2
        self._class_weights = model.tree.class_weights if model.tree else None
        rows_per_class = 1 if self._class_weights is None else 2
        self._lists_row = self._prediction_row + rows_per_class * len(model.classes) + 4
        self._helper_row_count = 0
        # Each case has a column for the weight that reaches a node, and then one for the weight that stops
        # there. The node's missing weight, its values and its condition's operands follow.
        self._missing_weight_column = _FIRST_CASE + 2 * len(cases)
        self._value_column = self._missing_weight_column + 1
        self._operand_column = self._value_column + flow.node_values.shape[1]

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
        page.put_line(_FIRST_INPUT_ROW - 1, _("The case"), "section")
        page.put_line(self._prediction_row - 1, _("The model’s answer"), "section")
        page.put_line(
            self._lists_row - 2, _("All below is the working of this sheet. Leave it as it is."), "muted"
        )
        self._write_word_counts()
        self._case_cells.write(HelperCells(page, self._add_helper_row), _FIRST_INPUT_ROW + len(self._words))
        self._write_nodes()
        for case in range(len(self._cases)):
            self._write_prediction(case, self._write_weights(case))
        page.sheet.print_area(0, 0, self._lists_row - 3, len(page.widths) - 1)

    @property
    def _root_row(self) -> int:
        return self._lists_row + self._helper_row_count + 4

    def _add_helper_row(self, label: str) -> tuple[int, int]:
        row = self._lists_row + self._helper_row_count
        self._helper_row_count += 1
        self._page.put(row, 0, label, "muted text")
        return row, 1

    def _write_word_counts(self) -> None:
        """Write a yellow cell for the count of each word that the tree asks about."""
        names = self._model.data.schema.feature_names
        for row, feature in enumerate(self._words, _FIRST_INPUT_ROW):
            self._page.put(row, 0, feature.name, "wrap text")
            for case, count in enumerate(self._x[names.index(feature.name)].tolist()):
                self._page.put(row, 1 + case, None if np.isnan(count) else count, "entry right")
            cells = [absolute_address(row, 1 + case) for case in range(len(self._cases))]
            self._case_cells.addresses[feature.name] = cells

    def _write_nodes(self) -> None:
        page = self._page
        flow = self._flow
        case_count = len(self._cases)
        value_headings = self._model.classes or [self._model.data.schema.target]
        headings = [
            _("Node"),
            _("Parent"),
            _("Branch"),
            *[_("Weight")] * case_count,
            *[_("At rest")] * case_count,
            _("Part of a blank"),
            *value_headings,
            _("Values"),
        ]
        for column, heading in enumerate(headings):
            page.put(self._root_row - 1, column, heading, "heading boxed text")
        for node, condition in enumerate(flow.conditions):
            row = self._root_row + node
            page.put(row, _NODE, int(flow.node_ids[node]) + 1, "muted left")
            for index, value in enumerate(flow.node_values[node].tolist()):
                page.put(row, self._value_column + index, value, "muted decimals")
            if condition:
                page.put(row, _PARENT, int(flow.node_ids[flow.parent[node]]) + 1, "muted left")
                self._write_condition(row, condition)

    def _write_condition(self, row: int, condition: Condition) -> None:
        page = self._page
        shown_operands = condition.other_operands[:_MAX_OTHER_OPERANDS_SHOWN]
        label = replace(condition, includes_missing=False, other_operands=shown_operands).phrase().text()
        if len(condition.other_operands) > _MAX_OTHER_OPERANDS_SHOWN:
            label += "…"
        page.put(row, _BRANCH, label, "muted text")
        page.put(row, self._missing_weight_column, condition.missing_weight, "muted decimals")
        for column, operand in enumerate(condition.operands, self._operand_column):
            if isinstance(operand.value, str):
                page.put(row, column, operand.value, "muted text")
            else:
                threshold = self._case_cells.plan.tolerant_threshold(operand, condition.relation)
                style = value_style(operand.kind, np.array([operand.value]))
                page.put(row, column, threshold, f"muted {style}")

    def _write_weights(self, case: int) -> FloatArray:
        """Write one case's weights, and return the part that stops at each node, shape (nodes,)."""
        page = self._page
        flow = self._flow
        column = _FIRST_CASE + case
        weights = self._diagram.node_weights(self._x[:, case : case + 1])
        final_weights = weights - np.bincount(flow.parent[1:], weights[1:], len(weights))
        # Nodes are sorted by parent, so a node's children fill the rows up to the next node's first child.
        first_child_rows = np.searchsorted(flow.parent, np.arange(len(weights) + 1)) + self._root_row
        for node, condition in enumerate(flow.conditions):
            row = self._root_row + node
            weight: ExcelValue = 1
            if condition:
                parent_cell = cell_address(self._root_row + int(flow.parent[node]), column)
                branch_weight = self._branch_weight_formula(condition, row, case)
                weight = LiveFormula(
                    f"IF({parent_cell}=0,0,{parent_cell}*{branch_weight})", float(weights[node])
                )
            page.put(row, column, weight, "decimals")
            remainder = cell_address(row, column)
            first_child, end = first_child_rows[node : node + 2].tolist()
            if end > first_child:
                remainder += f"-SUM({absolute_range(first_child, column, end - 1, column)})"
            final_weight = LiveFormula(remainder, float(final_weights[node]))
            page.put(row, column + len(self._cases), final_weight, "decimals")
        return final_weights

    def _branch_weight_formula(self, condition: Condition, row: int, case: int) -> str:
        """Return a formula for the fraction of the case that goes down the branch in this row."""
        cell = self._case_cells.addresses[condition.column][case]
        feature = self._features[condition.column]
        is_known = f"ISNUMBER({cell})" if feature.is_numeric else f'TRIM({cell}&"")<>""'
        if condition.operand is None:
            test = str(int(condition.relation is Relation.NOT_MISSING))
        elif condition.relation in RELATION_SIGNS:
            threshold = cell_address(row, self._operand_column)
            test = f"IF({cell}{RELATION_SIGNS[condition.relation]}{threshold},1,0)"
        else:
            last_column = self._operand_column + len(condition.operands) - 1
            categories_range = absolute_range(row, self._operand_column, row, last_column)
            sign = ">" if condition.relation is Relation.IS else "="
            matches = self._case_cells.match_formula(feature, case, categories_range)
            test = f"IF(SUMPRODUCT({matches}){sign}0,1,0)"
        return f"IF({is_known},{test},{cell_address(row, self._missing_weight_column)})"

    def _write_prediction(self, case: int, final_weights: FloatArray) -> None:
        page = self._page
        row = self._prediction_row
        classes = self._model.classes
        last_row = self._root_row + len(final_weights) - 1
        weight_column = _FIRST_CASE + len(self._cases) + case
        weights_range = absolute_range(self._root_row, weight_column, last_row, weight_column)

        def weighted_sum(index: int) -> str:
            column = self._value_column + index
            return f"SUMPRODUCT({weights_range},{absolute_range(self._root_row, column, last_row, column)})"

        values = (final_weights @ self._flow.node_values).tolist()
        page.put(row, 0, self._model.data.schema.target, "bold wrap text")
        if not classes:
            page.put(row, 1 + case, LiveFormula(weighted_sum(0), values[0]), "best boxed right decimals")
            return
        for index, name in enumerate(classes):
            page.put(row + 1 + index, 0, _("Probability of “{name}”", name=name), "muted wrap")
            probability = LiveFormula(
                f"ROUND({weighted_sum(index)},{_TIE_DECIMALS})", round(values[index], _TIE_DECIMALS)
            )
            page.put(row + 1 + index, 1 + case, probability, "right percent")
        first_score_row = row + 1
        if self._class_weights is not None:
            first_score_row += len(classes)
            values = (values * self._class_weights).tolist()
            for index, weight in enumerate(self._class_weights.tolist()):
                title = _("Weight × probability of “{name}”", name=classes[index])
                page.put(first_score_row + index, 0, title, "muted wrap")
                score = LiveFormula(
                    f"ROUND({weight!r}*{weighted_sum(index)},{_TIE_DECIMALS})",
                    round(values[index], _TIE_DECIMALS),
                )
                page.put(first_score_row + index, 1 + case, score, "right decimals")
        heading_row = self._root_row - 1
        last_column = self._value_column + len(classes) - 1
        names = absolute_range(heading_row, self._value_column, heading_row, last_column)
        scores = absolute_range(first_score_row, 1 + case, first_score_row + len(classes) - 1, 1 + case)
        prediction = classes[int(np.argmax(np.round(values, _TIE_DECIMALS)))]
        formula = f"INDEX({names},1,MATCH(MAX({scores}),{scores},0))"
        page.put(row, 1 + case, LiveFormula(formula, prediction), "best boxed right")
