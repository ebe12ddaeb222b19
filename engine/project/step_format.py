"""A preparation step in a project file. Every key is spelled out, so that no rename can change it."""

from typing import Any

from engine.data.preparation_step import ColumnRename, PreparationStep
from engine.preparation.bands import Bands
from engine.preparation.category_steps import CategoryOrder, CategoryRename, RareCategoryMerge
from engine.preparation.formula_steps import FormulaColumn, RowFilter
from engine.preparation.missing_steps import FillDown, MissingFill


def step_to_json(step: PreparationStep) -> dict[str, object]:
    match step:
        case ColumnRename(column, source_name):
            return {"step": "rename_column", "column": column, "source_name": source_name}
        case FormulaColumn(name, formula):
            return {"step": "formula", "name": name, "formula": formula}
        case RowFilter(formula):
            return {"step": "filter", "formula": formula}
        case Bands(column, name, edges, band_names, is_left_closed):
            bands = {"edges": edges, "band_names": band_names, "left_closed": is_left_closed}
            return {"step": "bands", "column": column, "name": name, **bands}
        case CategoryRename(column, new_names):
            return {"step": "rename_categories", "column": column, "new_names": dict(new_names)}
        case RareCategoryMerge(column, min_count, name, common):
            return {
                "step": "merge_rare",
                "column": column,
                "min_count": min_count,
                "name": name,
                "common": common,
            }
        case CategoryOrder(column, categories):
            return {"step": "order", "column": column, "categories": categories}
        case MissingFill(column, text):
            return {"step": "fill", "column": column, "value": text}
        case FillDown(column):
            return {"step": "fill_down", "column": column}
    raise TypeError(f"{type(step).__name__} has no saved form.")


def step_from_json(entry: Any) -> PreparationStep:
    """Rebuild a saved step, or raise ValueError. A formula is only parsed, never run."""
    match entry:
        case {"step": "rename_column", "column": str(column), "source_name": str(source_name)}:
            return ColumnRename(column, source_name)
        case {"step": "formula", "name": str(name), "formula": str(formula)}:
            return FormulaColumn(name, formula)
        case {"step": "filter", "formula": str(formula)}:
            return RowFilter(formula)
        case {"step": "bands", "column": str(column), "name": str(name), "edges": edges, "band_names": names}:
            if len(names) == len(edges) + 1:
                return Bands(
                    column, name, tuple(map(float, edges)), _texts(names), bool(entry["left_closed"])
                )
        case {"step": "rename_categories", "column": str(column), "new_names": dict(new_names)}:
            return CategoryRename(column, dict(zip(new_names, _texts(new_names.values()), strict=True)))
        case {"step": "merge_rare", "column": str(column), "min_count": int(min_count), "name": str(name)}:
            return RareCategoryMerge(column, min_count, name, _texts(entry["common"]))
        case {"step": "order", "column": str(column), "categories": categories}:
            return CategoryOrder(column, _texts(categories))
        case {"step": "fill", "column": str(column), "value": str(text)}:
            return MissingFill(column, text)
        case {"step": "fill_down", "column": str(column)}:
            return FillDown(column)
    raise ValueError("A preparation step is not valid.")


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(str, values))
