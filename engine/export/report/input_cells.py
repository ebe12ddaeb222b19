"""The yellow cells of a Calculator, into which a case is typed."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.data.addresses import absolute_address
from engine.data.parsing import variant_key
from engine.data.table import Table
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.table_sheet import value_style
from engine.export.xlsx.workbook import ExcelValue, LiveFormula
from engine.messages import _
from engine.preprocessing.schema import Feature


def match_formula(feature: Feature, cell: str, categories_range: str) -> str:
    """Return an array formula with 1 for each category in the range that equals the cell, and else 0.

    Upper and lower case differ only if that is needed to tell two categories apart.
    """
    typed = f'TRIM({cell}&"")'
    has_lookalikes = len(set(map(variant_key, feature.categories))) < len(feature.categories)
    return (
        f"--EXACT(TRIM({categories_range}),{typed})"
        if has_lookalikes
        else f"--(TRIM({categories_range})={typed})"
    )


def match_count_formula(feature: Feature, cell: str, categories_range: str) -> str:
    """Return a formula for the number of categories in the range that equal the cell."""
    return f"SUMPRODUCT({match_formula(feature, cell, categories_range)})"


@dataclass(frozen=True, eq=False)
class InputCells:
    """The row of cells for one input, with a column for each case."""

    layout: SheetLayout
    row: int
    feature: Feature
    categories_range: str  # the cells that hold a category's values

    @property
    def cell(self) -> str:
        """The address of the first case's cell."""
        return absolute_address(self.row, 1)

    def write(self, cases: Table, encoded: FloatArray, span: int = 1) -> None:
        """Write the input's name, its cells and a live warning about the first case's value.

        `encoded` holds the input's encoded value in each case, shape (cases,). A lone case may span several
        columns.
        """
        page = self.layout
        feature = self.feature
        page.put(self.row, 0, feature.name, "wrap text")
        style = value_style(feature.kind, encoded)
        for case, code in enumerate(encoded.tolist()):
            value: ExcelValue = None
            if not np.isnan(code):
                value = code if feature.is_numeric else cases.column(feature.name).text(case)
            page.put(self.row, 1 + case, value, f"entry right {style}", span)
        if feature.is_numeric:
            is_invalid = f"NOT(ISNUMBER({self.cell}))"
            warning = _("This is no number, so it counts as not known.")
        else:
            validation = {"validate": "list", "source": f"={self.categories_range}", "show_error": False}
            page.add_validation(self.row, 1, len(cases), validation)
            is_invalid = f"{match_count_formula(feature, self.cell, self.categories_range)}=0"
            warning = _("No training row had this value.")
        formula = f'IF(AND(TRIM({self.cell}&"")<>"",{is_invalid}),"{warning}","")'
        is_new = not feature.is_numeric and encoded[0] < 0
        page.put(self.row, len(cases) + span, LiveFormula(formula, warning if is_new else ""), "muted inset")
