"""Counts of the training rows, and the tables that several methods' working has."""

from collections.abc import Callable, Sequence
from typing import SupportsFloat

import numpy as np

from engine.arrays import FloatArray
from engine.messages import Message, message
from engine.models.settings import ClassWeights
from engine.preprocessing.dataset import Dataset
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import Count, Expr, Number, Ratio, Result
from engine.working.notation import MathLine, function_call, text_run, variable
from engine.working.step import Formula, StepBlock, StepCell, StepTable, make_headings

COLUMN_HEADING = message("Column")
CLASS_HEADING = message("Class")
MAX_FORMULAS = 12  # of one kind in a step; more go into a table
_WIDEST_MATRIX = 8


def make_result(key: str, symbol: MathLine, expr: Expr | float) -> Result:
    """A result that may be of any size. A bare number is taken as given."""
    return Result(
        key, symbol, expr if isinstance(expr, Expr) else Number(float(expr)), keeps_significant_digits=True
    )


def make_unpadded_result(key: str, symbol: MathLine, expr: Expr | SupportsFloat) -> Result:
    """A figure that is written with no zeros added, as data and settings are typed."""
    expr = expr if isinstance(expr, Expr) else Number(float(expr))
    return Result(key, symbol, expr, is_count=True, keeps_significant_digits=True)


def make_count(key: str, value: SupportsFloat, *conditions: Condition) -> Result:
    return Result(key, (variable("n"),), Count(float(value), conditions), is_count=True)


def labelled_row_conditions(data: Dataset) -> tuple[Condition, ...]:
    return (Condition(data.schema.target, Relation.NOT_MISSING),)


def class_condition(data: Dataset, place: int) -> Condition:
    return Condition(data.schema.target, Relation.IS, Operand(data.schema.target, data.schema.classes[place]))


def training_size(data: Dataset) -> Result:
    return make_count("size", len(data), *labelled_row_conditions(data))


def class_size(data: Dataset, place: int) -> Result:
    return make_count(f"size{place}", np.count_nonzero(data.y == place), class_condition(data, place))


def prior_results(data: Dataset, rule: ClassWeights, priors: FloatArray) -> list[Result]:
    return [
        make_result(
            f"prior{place}",
            function_call("P", text_run(name)),
            Ratio(class_size(data, place), training_size(data)) if rule == "data" else priors[place],
        )
        for place, name in enumerate(data.schema.classes)
    ]


def prior_blocks(data: Dataset, rule: ClassWeights, priors: FloatArray) -> list[StepBlock]:
    source = (
        message("A class’s prior is its share of the training rows.")
        if rule == "data"
        else message("The priors are set by hand, not taken from the rows.")
    )
    return [source, *(Formula(prior, with_symbols=False) for prior in prior_results(data, rule, priors))]


def lazy_grid(
    headings: Sequence[StepCell], length: int, row: Callable[[int], Sequence[StepCell]]
) -> StepTable:
    return StepTable(make_headings(*headings), length, row)


def dimension_table(
    name: Callable[[int], str],
    length: int,
    headings: Sequence[StepCell],
    cell: Callable[[int, int], StepCell],
) -> StepTable:
    """A line for each dimension. `cell` is given the line and the column."""
    return lazy_grid(
        [COLUMN_HEADING, *headings],
        length,
        lambda line: [name(line), *(cell(line, at) for at in range(len(headings)))],
    )


def matrix_blocks(
    name: Callable[[int], str], size: int, cell: Callable[[int, int], StepCell]
) -> list[Message | StepTable]:
    shown = min(size, _WIDEST_MATRIX)
    grid = dimension_table(
        lambda at: f"{at + 1} {name(at)}", shown, [str(at + 1) for at in range(shown)], cell
    )
    cut = message("These are the first {n} of its {size} rows and columns.", n=shown, size=size)
    return [grid, cut] if shown < size else [grid]
