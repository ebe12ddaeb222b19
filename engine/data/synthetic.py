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
    """A pattern of two classes in the plane, such as moons or rings."""

    title: Message
    # Given a generator, a class (0 or 1) and a number of rows, it returns rows × 2 coordinates.
    draw_points: Callable[[RandomState, int, int], FloatArray]


def _polar_to_xy(radius: FloatArray | float, angle: FloatArray) -> FloatArray:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _draw_moon(rng: RandomState, class_index: int, row_count: int) -> FloatArray:
    arc = _polar_to_xy(1, rng.uniform(0, np.pi, row_count))
    return np.array([1, 0.5]) - arc if class_index else arc


def _draw_ring(rng: RandomState, class_index: int, row_count: int) -> FloatArray:
    return _polar_to_xy(1 + class_index, rng.uniform(0, 2 * np.pi, row_count))


def _draw_quadrants(rng: RandomState, class_index: int, row_count: int) -> FloatArray:
    side = np.where(np.arange(row_count) % 2, 1, -1)
    return rng.uniform(0.1, 1.5, (row_count, 2)) * np.column_stack([side, -side if class_index else side])


def _draw_spiral(rng: RandomState, class_index: int, row_count: int) -> FloatArray:
    angle = 3 * np.pi * np.sqrt(rng.uniform(0.01, 1, row_count))
    return _polar_to_xy(angle / np.pi, angle + class_index * np.pi)


SYNTHETIC_SHAPES = {
    "moons": SyntheticShape(message("Moons"), _draw_moon),
    "rings": SyntheticShape(message("Rings"), _draw_ring),
    "xor": SyntheticShape(message("XOR"), _draw_quadrants),
    "spirals": SyntheticShape(message("Spirals"), _draw_spiral),
}
GAUSSIAN_TITLE = message("Gaussian classes")


def make_shape_table(shape: SyntheticShape, rows_per_class: int, noise: float, seed: int) -> Table:
    """Return a table of two classes. `noise` is the standard deviation added to each coordinate."""
    rng = RandomState(seed)
    points = [shape.draw_points(rng, class_index, rows_per_class) for class_index in (0, 1)]
    noisy = [class_points + noise * rng.standard_normal(class_points.shape) for class_points in points]
    return _build_table(noisy, shape.title)


def make_gaussian_table(
    means: Sequence[Sequence[float]],
    covariances: Sequence[Sequence[Sequence[float]]],
    rows_per_class: int,
    seed: int,
) -> Table:
    """Return a table with one normally distributed class for each mean and covariance matrix."""
    rng = RandomState(seed)
    input_count = len(means[0])
    points = []
    require_within_limits(rows_per_class * len(means), input_count + 1)
    for index, (mean, covariance) in enumerate(zip(means, covariances, strict=True)):
        name = column_letters(index)
        if not mean or len(mean) != input_count:
            raise DataError(
                message("The mean of class {name} needs one number for each column.", name=name),
                message("Give every mean the same count of numbers, as in 0, 0."),
            )
        standard = rng.standard_normal((rows_per_class, input_count))
        points.append(mean + standard @ _square_root(covariance, input_count, name))
    return _build_table(points, GAUSSIAN_TITLE)


def _square_root(covariance: Sequence[Sequence[float]], input_count: int, name: str) -> FloatArray:
    """Return the symmetric root, which is the same on every machine and exists for a singular matrix too."""
    if [len(row) for row in covariance] != [input_count] * input_count:
        raise DataError(
            message(
                "The covariance of class {name} must have {n} rows of {n} numbers.", name=name, n=input_count
            ),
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


def _build_table(points: Sequence[FloatArray], title: Message) -> Table:
    """Return a table from one array (rows × inputs) for each class. The classes are named A, B and so on."""
    x = np.concatenate(points)
    spread = float(x.std(axis=0).min()) or 1
    decimals = _DECIMALS + max(0, -int(np.log10(spread)))
    x = x.round(decimals) + 0.0  # adding zero turns -0.0 into 0.0
    names = Cells.from_values([column_letters(index) for index in range(len(points))])
    classes = names.take(np.repeat(np.arange(len(points)), len(points[0])))
    columns = [
        Column.from_cells(
            index,
            f"x{index + 1}",
            Cells.from_numbers(values.copy()),
            ColumnKind.NUMBER,
            ColumnRole.INPUT,
            ParseFormat(),
        )
        for index, values in enumerate(x.T)
    ]
    target = Column.from_cells(
        len(columns), _("class"), classes, ColumnKind.CATEGORY, ColumnRole.TARGET, ParseFormat()
    )
    return Table((*columns, target), np.arange(1, len(x) + 1), TableSource(title=title.text()))
