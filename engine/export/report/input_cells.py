"""The yellow cells of a Calculator, into which a case is typed."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import FloatArray
from engine.data.addresses import absolute_address
from engine.data.column import ColumnKind
from engine.data.parsing import variant_key
from engine.data.table import Table
from engine.export.xlsx.layout import SheetLayout
from engine.export.xlsx.workbook import ExcelValue, LiveFormula
from engine.messages import _
from engine.preprocessing.schema import Feature


def match_formula(feature: Feature, cell: str, listed: str) -> str:
    """1 for each listed category that the cell is. Case counts only where it tells two apart."""
    typed, has_lookalikes = (
        f'TRIM({cell}&"")',
        len(set(map(variant_key, feature.categories))) < len(feature.categories),
    )
    return f"--EXACT(TRIM({listed}),{typed})" if has_lookalikes else f"--(TRIM({listed})={typed})"


def match_count_formula(feature: Feature, cell: str, listed: str) -> str:
    return f"SUMPRODUCT({match_formula(feature, cell, listed)})"


@dataclass(frozen=True, eq=False)
class InputCells:
    """Of one input, with a column for each case."""

    layout: SheetLayout
    row: int
    feature: Feature
    categories_range: str  # the cells that hold a category's values

    @property
    def cell(self) -> str:
        return absolute_address(self.row, 1)

    def write(self, cases: Table, encoded: FloatArray, span: int = 1) -> None:
        """A lone case may span several columns."""
        page, feature = self.layout, self.feature
        page.put(self.row, 0, feature.name, "wrap text")
        look = "date" if feature.kind is ColumnKind.DATE else "" if feature.is_numeric else "text"
        for case, code in enumerate(encoded.tolist()):
            value: ExcelValue = (
                None
                if np.isnan(code)
                else code
                if feature.is_numeric
                else cases.column(feature.name).text(case)
            )
            page.put(self.row, 1 + case, value, f"entry right {look}", span)
        if feature.is_numeric:
            is_odd, remark = f"NOT(ISNUMBER({self.cell}))", _("This is no number, so it counts as not known.")
        else:
            choices = {"validate": "list", "source": f"={self.categories_range}", "show_error": False}
            page.add_validation(self.row, 1, len(cases), choices)
            is_odd, remark = (
                f"{match_count_formula(feature, self.cell, self.categories_range)}=0",
                _("No training row had this value."),
            )
        formula = f'IF(AND(TRIM({self.cell}&"")<>"",{is_odd}),"{remark}","")'
        is_new = not feature.is_numeric and encoded[0] < 0
        page.put(self.row, len(cases) + span, LiveFormula(formula, remark if is_new else ""), "muted inset")
