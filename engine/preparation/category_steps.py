"""The steps that rename, merge and order the categories of a column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from engine.data.column import Column, ColumnKind
from engine.data.parsing import variant_key
from engine.data.preparation_step import ColumnStep
from engine.data.row_counts import row_counts
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import ItemList, Message, counted, message, quote_names
from engine.preparation.columns import order_labels, rename_labels, require_categories


@dataclass(frozen=True)
class CategoryRename(ColumnStep):
    """Renames categories. Those that get the same name are merged, and an empty name makes them missing."""

    new_names: Mapping[str, str] = field(hash=False)

    def check(self, table: Table) -> None:
        if not self.new_names:
            raise DataError(message("No category has a new name."), message("Type over one or more names."))
        _require_known(table.column(self.column), list(self.new_names))

    def apply(self, table: Table) -> Table:
        column = table.column(self.column)
        require_categories(column)
        return table.with_column(rename_labels(column, self.new_names))

    def describe(self) -> Message:
        changes = [
            message("“{old}” becomes “{new}”", old=old, new=new)
            if new
            else message("“{old}” is missing", old=old)
            for old, new in self.new_names.items()
        ]
        return message("In “{name}”, {changes}.", name=self.column, changes=ItemList(changes, 4))

    def restricted_to(self, table: Table) -> Self:
        used = set(table.column(self.column).categories)
        return replace(self, new_names={old: new for old, new in self.new_names.items() if old in used})


@dataclass(frozen=True)
class RareCategoryMerge(ColumnStep):
    """Merges the categories that fewer than `min_count` training rows have, or that only later rows have."""

    min_count: int
    merged_name: str
    common_categories: tuple[str, ...] = ()  # learnt from the training table

    def check(self, table: Table) -> None:
        if not self.merged_name:
            raise DataError(message("The merged category has no name."), message("Type one."))

    def fit(self, table: Table) -> Self:
        column = table.column(self.column)
        require_categories(column)
        counts = np.bincount(column.values + 1, row_counts(table), len(column.labels) + 1)[1:]
        common = (
            label for label, count in zip(column.labels, counts, strict=True) if count >= self.min_count
        )
        return replace(self, common_categories=tuple(common))

    def apply(self, table: Table) -> Table:
        column = table.column(self.column)
        rare = set(column.labels).difference(self.common_categories)
        return table.with_column(rename_labels(column, dict.fromkeys(rare, self.merged_name)))

    def describe(self) -> Message:
        return message(
            "In “{name}”, the categories with fewer than {n} rows become “{new}”.",
            name=self.column,
            n=self.min_count,
            new=self.merged_name,
        )


@dataclass(frozen=True)
class CategoryOrder(ColumnStep):
    """Makes a column a scale, which trees cut in order. A category that the scale lacks counts as missing."""

    categories: tuple[str, ...]  # from the lowest

    @classmethod
    def from_typed(cls, column: Column, names: Sequence[str]) -> Self:
        """Return the step for typed names, which may differ from the column's own in case or spacing."""
        labels_by_key = {variant_key(label): label for label in column.labels}
        labels = (
            name if name in column.labels else labels_by_key.get(variant_key(name), name) for name in names
        )
        return cls(column.name, tuple(labels))

    def check(self, table: Table) -> None:
        column = table.column(self.column)
        if len(set(self.categories)) < max(len(self.categories), 2) or not all(self.categories):
            raise DataError(
                message("An order needs two or more categories, each named once."),
                message("List them from the lowest to the highest."),
            )
        if unlisted := [name for name in column.categories if name not in self.categories]:
            raise DataError(
                message(
                    "The order of “{name}” leaves out {names}.", name=self.column, names=quote_names(unlisted)
                ),
                message("List every category, from the lowest to the highest."),
            )

    def apply(self, table: Table) -> Table:
        column = table.column(self.column)
        if column.kind is not ColumnKind.CATEGORY:
            raise DataError(
                message("“{name}” does not hold categories.", name=column.name),
                message("Change its kind to Category."),
            )
        return table.with_column(order_labels(column, self.categories))

    def describe(self) -> Message:
        order = ItemList(self.categories, 12, Message(" < "))
        return message("“{name}” is ordered as {order}.", name=self.column, order=order)


def _require_known(column: Column, categories: list[str]) -> None:
    require_categories(column)
    if unknown := [name for name in categories if name not in column.labels]:
        raise DataError(
            counted(
                "“{name}” has no category {names}.",
                "“{name}” has no categories {names}.",
                len(unknown),
                name=column.name,
                names=quote_names(unknown),
            ),
            message("Its categories are {names}.", names=quote_names(column.categories, 20))
            if column.categories
            else message("Type some in first."),
        )
