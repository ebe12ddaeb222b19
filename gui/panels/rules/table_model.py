"""A model's rules as rows and columns."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor

from engine.formatting import format_percent, format_row_count, format_significant
from engine.messages import _
from engine.models.base import Model
from engine.working.conditions import describe_conditions
from engine.working.diagram import Rule, format_lift
from gui.theme.colours import class_colour, normalise_to_range, sequential_colour
from gui.widgets.factories import plain_tooltip

AnyModelIndex = QModelIndex | QPersistentModelIndex
_ROLE = Qt.ItemDataRole
_ALIGN = Qt.AlignmentFlag
IF_COLUMN = 1
THEN_COLUMN = 2
_MAX_CHARACTERS = 400  # of a rule on the screen


@dataclass(frozen=True)
class _RuleColumn:
    title: str
    help: str
    value: Callable[[Rule], Any]  # by which it sorts
    text: Callable[[Any], str]


def _build_quality_columns(model: Model) -> list[_RuleColumn]:
    if name := model.data.class_of_interest:
        share = _RuleColumn(
            _("% {name}", name=name),
            _("The share of its rows that are “{name}”.", name=name),
            lambda rule: rule.class_rate and rule.class_rate.share,
            format_percent,
        )
        lift = _RuleColumn(
            _("× average"),
            _("How many times that share is the share among all training rows."),
            lambda rule: rule.class_rate and rule.class_rate.lift,
            format_lift,
        )
        return [share, lift]
    if model.classes:
        purpose = _("The share of its rows that it gets right.")
        return [_RuleColumn(_("Accuracy"), purpose, lambda rule: rule.accuracy, format_percent)]
    purpose = _("The standard deviation of its rows.")
    return [_RuleColumn(_("Deviation"), purpose, lambda rule: rule.deviation, format_significant)]


def _build_columns(model: Model) -> list[_RuleColumn]:
    return [
        _RuleColumn(_("Node"), _("The leaf that the rule stands for."), lambda rule: rule.node + 1, str),
        _RuleColumn(
            _("If"),
            _("All of these hold."),
            lambda rule: describe_conditions(rule.conditions).text() or _("Always"),
            str,
        ),
        _RuleColumn(
            _("Then"),
            _("The model’s answer."),
            lambda rule: rule.prediction,
            str if model.classes else format_significant,
        ),
        _RuleColumn(
            _("Rows"),
            _("The training rows that meet the conditions."),
            lambda rule: rule.covered,
            format_row_count,
        ),
        _RuleColumn(
            _("Coverage"),
            _("Their share of all training rows."),
            lambda rule: rule.covered / len(model.data),
            format_percent,
        ),
        *_build_quality_columns(model),
    ]


class RulesTableModel(QAbstractTableModel):
    def __init__(self, model: Model, rules: list[Rule]) -> None:
        super().__init__()
        self.model = model
        self.rules = rules
        self.columns = _build_columns(model)

    def rowCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.rules)

    def columnCount(self, parent: AnyModelIndex = QModelIndex()) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def text(self, rule: Rule, column: int) -> str:
        """Return the full text of a rule's cell, which `data` may shorten."""
        value = self.columns[column].value(rule)
        return "–" if value is None else self.columns[column].text(value)

    def data(self, index: AnyModelIndex, role: int = _ROLE.DisplayRole) -> object:
        rule = self.rules[index.row()]
        column = index.column()
        if role == _ROLE.DisplayRole:
            text = self.text(rule, column)
            return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "…"
        if role == _ROLE.DecorationRole and column == THEN_COLUMN:
            return self._colour(rule.prediction)
        return _alignment(column) if role == _ROLE.TextAlignmentRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> object:
        if orientation is not Qt.Orientation.Horizontal:
            return None
        column = self.columns[section]
        by_role: dict[int, object] = {
            _ROLE.DisplayRole: column.title,
            _ROLE.ToolTipRole: plain_tooltip(column.help),
            _ROLE.TextAlignmentRole: _alignment(section),
        }
        return by_role.get(role)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        if column < 0:
            return

        def sort_key(rule: Rule) -> Any:
            value = self.columns[column].value(rule)
            return -1 if value is None else value

        self.beginResetModel()
        self.rules.sort(key=sort_key, reverse=order is Qt.SortOrder.DescendingOrder)
        self.endResetModel()

    def _colour(self, prediction: str | float) -> QColor:
        data = self.model.data
        if isinstance(prediction, str):
            return class_colour(data.table.column(data.schema.target).labels.index(prediction))
        return sequential_colour(normalise_to_range(prediction, data.target_range))


def _alignment(column: int) -> Qt.AlignmentFlag:
    return (_ALIGN.AlignRight if column > THEN_COLUMN else _ALIGN.AlignLeft) | _ALIGN.AlignVCenter
