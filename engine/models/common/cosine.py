"""The cosine of the angle between two vectors. With a vector of zeros it is 0."""

import numpy as np

from engine.arrays import FloatArray
from engine.working.expr import Expr, Product, Ratio, Reduction, Result, Root, Square, Vector
from engine.working.notation import TextRun


def normalise_columns(columns: FloatArray) -> FloatArray:
    lengths = np.sqrt(np.einsum("ij,ij->j", columns, columns))
    return columns / np.where(lengths > 0, lengths, 1)


def vector_norm(vector: Vector) -> Result:
    letter = getattr(vector.symbol[0], "base", vector.symbol[0])
    return Result(
        f"length/{vector.key}", (TextRun("‖"), letter, TextRun("‖")), Root(Reduction(Square(vector)))
    )


def cosine_expr(one: Vector, other: Vector) -> Expr:
    return Ratio(Reduction(Product(one, other)), Product(vector_norm(one), vector_norm(other)))
