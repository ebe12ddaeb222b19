"""The cosine of the angle between two vectors. With a vector of zeros it is 0."""

import numpy as np

from engine.arrays import Floats
from engine.working.expr import Expr, Over, Product, Ratio, Result, Root, Square, Vector
from engine.working.notation import Run


def unit_length(columns: Floats) -> Floats:
    lengths = np.sqrt(np.einsum("ij,ij->j", columns, columns))
    return columns / np.where(lengths > 0, lengths, 1)


def length_of(vector: Vector) -> Result:
    letter = getattr(vector.symbol[0], "base", vector.symbol[0])
    return Result(f"length/{vector.key}", (Run("‖"), letter, Run("‖")), Root(Over(Square(vector))))


def cosine(one: Vector, other: Vector) -> Expr:
    return Ratio(Over(Product(one, other)), Product(length_of(one), length_of(other)))
