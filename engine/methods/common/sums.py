"""Counts of the training rows, and the tables that several methods' working has."""

from collections.abc import Callable, Sequence
from typing import SupportsFloat

import numpy as np

from engine.arrays import Floats
from engine.features.dataset import Dataset
from engine.messages import Message, message
from engine.methods.settings import ClassWeights
from engine.working.conditions import Condition, Operand, Relation
from engine.working.expr import Count, Expr, Number, Ratio, Result
from engine.working.notation import Line, call, variable, words
from engine.working.step import Block, Cell, Formula, Grid, headings_of

COLUMN = message("Column")
CLASS = message("Class")
MOST_FORMULAS = 12  # of one kind in a step; more go into a table
_WIDEST_MATRIX = 8


def figure(key: str, symbol: Line, expr: Expr | float) -> Result:
    """A result that may be of any size. A bare number is taken as given."""
    return Result(key, symbol, expr if isinstance(expr, Expr) else Number(float(expr)), keeps_digits=True)


def datum(key: str, symbol: Line, expr: Expr | SupportsFloat) -> Result:
    """A figure that is written with no zeros added, as data and settings are typed."""
    expr = expr if isinstance(expr, Expr) else Number(float(expr))
    return Result(key, symbol, expr, is_count=True, keeps_digits=True)


def count(key: str, value: SupportsFloat, *conditions: Condition) -> Result:
    return Result(key, (variable("n"),), Count(float(value), conditions), is_count=True)


def rows_with_answers(data: Dataset) -> tuple[Condition, ...]:
    return (Condition(data.schema.target, Relation.KNOWN),)


def of_class(data: Dataset, place: int) -> Condition:
    return Condition(data.schema.target, Relation.IS, Operand(data.schema.target, data.schema.classes[place]))


def training_size(data: Dataset) -> Result:
    return count("size", len(data), *rows_with_answers(data))


def class_size(data: Dataset, place: int) -> Result:
    return count(f"size{place}", np.count_nonzero(data.y == place), of_class(data, place))


def prior_results(data: Dataset, rule: ClassWeights, priors: Floats) -> list[Result]:
    return [
        figure(
            f"prior{place}",
            call("P", words(name)),
            Ratio(class_size(data, place), training_size(data)) if rule == "data" else priors[place],
        )
        for place, name in enumerate(data.schema.classes)
    ]


def prior_blocks(data: Dataset, rule: ClassWeights, priors: Floats) -> list[Block]:
    source = (
        message("A class’s prior is its share of the training rows.")
        if rule == "data"
        else message("The priors are set by hand, not taken from the rows.")
    )
    return [source, *(Formula(prior, with_symbols=False) for prior in prior_results(data, rule, priors))]


def lazy_grid(headings: Sequence[Cell], length: int, row: Callable[[int], Sequence[Cell]]) -> Grid:
    return Grid(headings_of(*headings), length, row)


def table_by(
    name: Callable[[int], str], length: int, headings: Sequence[Cell], cell: Callable[[int, int], Cell]
) -> Grid:
    """A line for each dimension. `cell` is given the line and the column."""
    return lazy_grid(
        [COLUMN, *headings],
        length,
        lambda line: [name(line), *(cell(line, at) for at in range(len(headings)))],
    )


def matrix(name: Callable[[int], str], size: int, cell: Callable[[int, int], Cell]) -> list[Message | Grid]:
    shown = min(size, _WIDEST_MATRIX)
    grid = table_by(lambda at: f"{at + 1} {name(at)}", shown, [str(at + 1) for at in range(shown)], cell)
    cut = message("These are the first {n} of its {size} rows and columns.", n=shown, size=size)
    return [grid, cut] if shown < size else [grid]
