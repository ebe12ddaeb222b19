"""The table that a student is given."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import BoolArray, IntArray
from engine.data.column import ColumnRole
from engine.messages import _
from engine.models.base import Model
from engine.models.mixins import validation_rows


@dataclass(frozen=True, eq=False)
class DataLines:
    """The rows that a model used, in the table's order. Arrays have one entry for each line.

    A counted row has one line for its training copies, and another if some are used for validation.
    """

    model: Model
    rows: IntArray  # indices into the model's table
    copies: IntArray
    is_validation: BoolArray

    @classmethod
    def from_model(cls, model: Model, with_validation: bool) -> "DataLines":
        validation = validation_rows(model) if with_validation else np.empty(0, np.intp)
        # Each key holds a row and, in its last bit, what the row is used for.
        keys, copies = np.unique(np.append(2 * model.data.rows, 2 * validation + 1), return_counts=True)
        return cls(model, keys // 2, copies, keys % 2 == 1)

    def __len__(self) -> int:
        return len(self.rows)

    def texts(self) -> list[list[str]]:
        """Return the headings and then the lines as text, with only the columns that the model uses."""
        table = self.model.data.table
        schema = self.model.data.schema
        rows = self.rows.tolist()
        label_columns = table.columns_with_role(ColumnRole.LABEL)
        columns = [[label_columns[0].name if label_columns else _("Row"), *table.row_labels(rows)]]
        names = [*schema.input_names, schema.target] if schema.is_supervised else schema.input_names
        columns += [[name, *map(table.column(name).text, rows)] for name in names]
        if table.count_column:
            columns.append([table.count_column.name, *map(str, self.copies.tolist())])
        if self.is_validation.any():
            purposes = [_("validation") if flag else _("training") for flag in self.is_validation]
            columns.append([_("Used for"), *purposes])
        return [list(line) for line in zip(*columns, strict=True)]
