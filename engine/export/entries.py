"""The yellow cells of a Calculator, into which a case is typed."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.export.book import Live, Value
from engine.export.page import Page
from engine.features.schema import Feature
from engine.messages import _
from engine.table.addresses import fixed_address
from engine.table.column import Kind
from engine.table.spelling import variant_key
from engine.table.table import Table


def matches(feature: Feature, cell: str, listed: str) -> str:
    """1 for each listed category that the cell is. Case counts only where it tells two apart."""
    typed, has_lookalikes = (
        f'TRIM({cell}&"")',
        len(set(map(variant_key, feature.categories))) < len(feature.categories),
    )
    return f"--EXACT(TRIM({listed}),{typed})" if has_lookalikes else f"--(TRIM({listed})={typed})"


def count_of_matches(feature: Feature, cell: str, listed: str) -> str:
    return f"SUMPRODUCT({matches(feature, cell, listed)})"


@dataclass(frozen=True, eq=False)
class Entries:
    """Of one input, with a column for each case."""

    page: Page
    row: int
    feature: Feature
    listed: str  # the cells that hold a category's values

    @property
    def cell(self) -> str:
        return fixed_address(self.row, 1)

    def write(self, cases: Table, encoded: Floats, span: int = 1) -> None:
        """A lone case may span several columns."""
        page, feature = self.page, self.feature
        page.put(self.row, 0, feature.name, "wrap text")
        look = "date" if feature.kind is Kind.DATE else "" if feature.is_number else "text"
        for case, code in enumerate(encoded.tolist()):
            value: Value = (
                None
                if np.isnan(code)
                else code
                if feature.is_number
                else cases.column(feature.name).text(case)
            )
            page.put(self.row, 1 + case, value, f"entry right {look}", span)
        if feature.is_number:
            is_odd, remark = f"NOT(ISNUMBER({self.cell}))", _("This is no number, so it counts as not known.")
        else:
            choices = {"validate": "list", "source": f"={self.listed}", "show_error": False}
            page.validate(self.row, 1, len(cases), choices)
            is_odd, remark = (
                f"{count_of_matches(feature, self.cell, self.listed)}=0",
                _("No training row had this value."),
            )
        formula = f'IF(AND(TRIM({self.cell}&"")<>"",{is_odd}),"{remark}","")'
        is_new = not feature.is_number and encoded[0] < 0
        page.put(self.row, len(cases) + span, Live(formula, remark if is_new else ""), "muted inset")
