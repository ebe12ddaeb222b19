"""Kernels: between many points, a row at a time for the solver, and as a formula."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import FloatArray
from engine.formatting import format_exact
from engine.messages import Message, message
from engine.models.common.step_parts import make_unpadded_result
from engine.working.expr import Difference, Exp, Expr, Power, Product, Reduction, Square, Sum, Vector
from engine.working.notation import variable

_CACHE_BYTES = 200_000_000
_MAX_POLYNOMIAL_BASE = 1e20  # so that a polynomial cannot overflow
_MAX_FLOAT32_EXPONENT = 100  # beyond this γ·‖x‖², single precision loses too many digits

KernelRowGetter = Callable[[int], NDArray[Any]]  # returns one row of the kernel matrix


@dataclass(frozen=True)
class Kernel:
    """A linear, polynomial or RBF kernel, with the parameters of scikit-learn's `SVC`."""

    name: str
    gamma: float
    degree: int
    coef0: float

    def pairwise(self, points: FloatArray, others: FloatArray) -> FloatArray:
        """Return the kernel matrix as points × others. Both arguments have the dimensions first."""
        if self.name != "rbf":
            return self._from_dot_products(points.T @ others)
        centre = points.mean(axis=1, keepdims=True)  # centring limits the rounding error
        left = self._rbf_factors(points - centre)[0]
        right = self._rbf_factors(others - centre)[1]
        exponents = left @ right
        np.minimum(exponents, 0, out=exponents)
        return np.exp(exponents, out=exponents)

    def _from_dot_products(self, dot_products: FloatArray) -> FloatArray:
        """Return the linear or polynomial kernel for each dot product."""
        if self.name == "linear":
            return dot_products
        bases = self.gamma * dot_products + self.coef0
        return bases.clip(-_MAX_POLYNOMIAL_BASE, _MAX_POLYNOMIAL_BASE) ** self.degree

    def _rbf_factors(self, points: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Return two matrices whose product is −γ times the squared distances between the points.

        The left is points × (dimensions + 2), and the right has the transposed shape and ends in −γ·‖x‖².
        """
        norm_terms = -self.gamma * np.einsum("ij,ij->j", points, points)
        ones = np.ones(points.shape[1])
        left = np.vstack([2 * self.gamma * points, norm_terms, ones]).T
        right = np.vstack([points, ones, norm_terms])
        return left, right

    def cached_rows(self, points: FloatArray, allow_float32: bool) -> tuple[KernelRowGetter, NDArray[Any]]:
        """Return a cached function that gives a row of the points' kernel matrix, and the matrix's diagonal.

        `points` is dimensions × rows. With `allow_float32`, an RBF kernel may use single precision.
        """
        if self.name == "rbf":
            left, right = self._rbf_factors(points)
            use_float32 = allow_float32 and right[-1].min() > -_MAX_FLOAT32_EXPONENT
            dtype = np.float32 if use_float32 else np.float64
            left = np.ascontiguousarray(left, dtype)
            right = right.astype(dtype)
            diagonal = np.ones(points.shape[1], dtype)

            def kernel_row(index: int) -> NDArray[Any]:
                exponents = left[index] @ right
                if not use_float32:  # with large norms, rounding can make an exponent far above 0
                    np.minimum(exponents, 0, out=exponents)
                return np.exp(exponents, out=exponents)
        else:
            diagonal = self._from_dot_products(np.einsum("ij,ij->j", points, points))

            def kernel_row(index: int) -> NDArray[Any]:
                return self._from_dot_products(points[:, index] @ points)

        max_cached_rows = max(_CACHE_BYTES // diagonal.nbytes, 2)
        return lru_cache(max_cached_rows)(kernel_row), diagonal

    def formula(self, first: Vector, second: Vector) -> Expr:
        """Return the kernel of two vectors as an expression of the working."""
        gamma = make_unpadded_result("gamma", (variable("γ"),), self.gamma)
        if self.name == "rbf":
            squared_distance = Reduction(Square(Difference(first, second)))
            return Exp(Difference(None, Product(gamma, squared_distance)))
        dot_product = Reduction(Product(first, second))
        if self.name == "linear":
            return dot_product
        coef0 = make_unpadded_result("constant", (variable("r"),), self.coef0)
        return Power(Sum((Product(gamma, dot_product), coef0)), self.degree)

    def describe(self) -> Message:
        """Return a sentence that gives the kernel's formula and parameters."""
        gamma = f"{self.gamma:.4g}"
        if self.name == "rbf":
            return message("The kernel is K(x, s) = exp(−γ·‖x − s‖²), with γ = {gamma}.", gamma=gamma)
        if self.name == "linear":
            return message("The kernel is linear: K(x, s) = x·s.")
        return message(
            "The kernel is K(x, s) = (γ·x·s + {r}) to the power {degree}, with γ = {gamma}.",
            r=format_exact(self.coef0),
            degree=self.degree,
            gamma=gamma,
        )
