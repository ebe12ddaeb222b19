"""Cosine similarity. The similarity to a vector of zeros is 0."""

import numpy as np

from engine.arrays import FloatArray
from engine.working.expr import Expr, Product, Ratio, Reduction, Result, Root, Square, Vector
from engine.working.notation import TextRun


def normalise_columns(columns: FloatArray) -> FloatArray:
    """Return each column scaled to unit length. A column of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->j", columns, columns))
    return columns / np.where(lengths > 0, lengths, 1)


def vector_norm(vector: Vector) -> Result:
    """Return the Euclidean length ‖v‖ as a result of the working."""
    # ‖x‖ is written without the subscript of xᵢ.
    letter = getattr(vector.symbol[0], "base", vector.symbol[0])
    return Result(
        f"length/{vector.key}", (TextRun("‖"), letter, TextRun("‖")), Root(Reduction(Square(vector)))
    )


def cosine_expr(first: Vector, second: Vector) -> Expr:
    return Ratio(Reduction(Product(first, second)), Product(vector_norm(first), vector_norm(second)))
