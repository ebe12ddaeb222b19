"""Made-up tables that show what a method can and cannot do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState  # numpy promises that its draws never change

from engine.arrays import FloatArray
from engine.data.addresses import column_letters
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.limits import require_within_limits
from engine.data.parsing import ParseFormat
from engine.data.source import TableSource
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import Message, _, message

_DECIMALS = 3


@dataclass(frozen=True)
class SyntheticShape:
    title: Message
    draw_points: Callable[[RandomState, int, int], FloatArray]  # for a class, 0 or 1, and a number of rows


def _on_a_circle(radius: FloatArray | float, angle: FloatArray) -> FloatArray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _moon(random: RandomState, which: int, rows: int) -> FloatArray:
    arc = _on_a_circle(1, random.uniform(0, np.pi, rows))
    return np.array([1, 0.5]) - arc if which else arc


def _ring(random: RandomState, which: int, rows: int) -> FloatArray:
    return _on_a_circle(1 + which, random.uniform(0, 2 * np.pi, rows))


def _quadrants(random: RandomState, which: int, rows: int) -> FloatArray:
    side = np.where(np.arange(rows) % 2, 1, -1)
    return random.uniform(0.1, 1.5, (rows, 2)) * np.column_stack([side, -side if which else side])


def _spiral(random: RandomState, which: int, rows: int) -> FloatArray:
    angle = 3 * np.pi * np.sqrt(random.uniform(0.01, 1, rows))
    return _on_a_circle(angle / np.pi, angle + which * np.pi)


SYNTHETIC_SHAPES = {
    "moons": SyntheticShape(message("Moons"), _moon),
    "rings": SyntheticShape(message("Rings"), _ring),
    "xor": SyntheticShape(message("XOR"), _quadrants),
    "spirals": SyntheticShape(message("Spirals"), _spiral),
}
GAUSSIAN_TITLE = message("Gaussian classes")


def make_shape_table(shape: SyntheticShape, rows_per_class: int, noise: float, seed: int) -> Table:
    """`noise` is the standard deviation that is added to each coordinate."""
    random = RandomState(seed)
    points = [shape.draw_points(random, which, rows_per_class) for which in (0, 1)]
    return _table_of([p + noise * random.standard_normal(p.shape) for p in points], shape.title)


def make_gaussian_table(
    means: Sequence[Sequence[float]],
    covariances: Sequence[Sequence[Sequence[float]]],
    rows_per_class: int,
    seed: int,
) -> Table:
    random, size, points = RandomState(seed), len(means[0]), []
    require_within_limits(rows_per_class * len(means), size + 1)
    for place, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
        name = column_letters(place)
        if not mean or len(mean) != size:
            raise DataError(
                message("The mean of class {name} needs one number for each column.", name=name),
                message("Give every mean the same count of numbers, as in 0, 0."),
            )
        points.append(
            mean + random.standard_normal((rows_per_class, size)) @ _square_root(covariance, size, name)
        )
    return _table_of(points, GAUSSIAN_TITLE)


def _square_root(covariance: Sequence[Sequence[float]], size: int, name: str) -> FloatArray:
    """The symmetric root, which is the same on every machine and exists for a singular matrix too."""
    if [len(row) for row in covariance] != [size] * size:
        raise DataError(
            message("The covariance of class {name} must have {n} rows of {n} numbers.", name=name, n=size),
            message("Put a semicolon between rows, as in 1, 0; 0, 1."),
        )
    matrix = np.array(covariance, np.float64)
    variances, axes = np.linalg.eigh(matrix)
    if not np.allclose(matrix, matrix.T) or variances.min() < -1e-9 * abs(variances).max():
        raise DataError(
            message("No data can have the covariance given for class {name}.", name=name),
            message("Make it symmetric, with no covariance larger than its two variances allow."),
        )
    return axes * np.sqrt(variances.clip(0)) @ axes.T


def _table_of(points: Sequence[FloatArray], title: Message) -> Table:
    x = np.concatenate(points)
    spread = float(x.std(axis=0).min()) or 1
    x = x.round(_DECIMALS + max(0, -int(np.log10(spread)))) + 0.0
    names = Cells.from_values([column_letters(place) for place in range(len(points))])
    classes = names.take(np.repeat(np.arange(len(points)), len(points[0])))
    columns = [
        Column.from_cells(
            place,
            f"x{place + 1}",
            Cells.from_numbers(values.copy()),
            ColumnKind.NUMBER,
            ColumnRole.INPUT,
            ParseFormat(),
        )
        for place, values in enumerate(x.T)
    ]
    target = Column.from_cells(
        len(columns), _("class"), classes, ColumnKind.CATEGORY, ColumnRole.TARGET, ParseFormat()
    )
    return Table((*columns, target), np.arange(1, len(x) + 1), TableSource(title=title.text()))
