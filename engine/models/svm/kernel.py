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
_LARGEST_BASE = 1e20  # so that a polynomial cannot overflow
KernelRowGetter = Callable[[int], NDArray[Any]]


@dataclass(frozen=True)
class Kernel:
    name: str
    gamma: float
    degree: int
    coef0: float

    def pairwise(self, points: FloatArray, others: FloatArray) -> FloatArray:
        if self.name == "rbf":
            centre = points.mean(axis=1, keepdims=True)
            exponents = self._widened(points - centre)[0] @ self._widened(others - centre)[1]
            return np.exp(np.minimum(exponents, 0, out=exponents), out=exponents)
        return self._of_products(points.T @ others)

    def _of_products(self, products: FloatArray) -> FloatArray:
        if self.name == "linear":
            return products
        return (self.gamma * products + self.coef0).clip(-_LARGEST_BASE, _LARGEST_BASE) ** self.degree

    def _widened(self, points: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Two matrices whose product is −γ times the squared distances."""
        own, ones = -self.gamma * np.einsum("ij,ij->j", points, points), np.ones(points.shape[1])
        return np.vstack([2 * self.gamma * points, own, ones]).T, np.vstack([points, ones, own])

    def cached_rows(self, points: FloatArray, may_be_rough: bool) -> tuple[KernelRowGetter, NDArray[Any]]:
        """The matrix of the points with themselves, as a cache of rows and the diagonal."""
        size = points.shape[1]
        if self.name == "rbf":
            left, right = self._widened(points)
            kind = np.float32 if may_be_rough and right[-1].min() > -100 else np.float64
            left, right = np.ascontiguousarray(left, kind), right.astype(kind)
            diagonal = np.ones(size, kind)

            def row(place: int) -> NDArray[Any]:
                exponents = left[place] @ right
                return np.exp(exponents if kind is np.float32 else np.minimum(exponents, 0), out=exponents)
        else:
            diagonal = self._of_products(np.einsum("ij,ij->j", points, points))

            def row(place: int) -> NDArray[Any]:
                return self._of_products(points[:, place] @ points)

        return lru_cache(max(_CACHE_BYTES // diagonal.nbytes, 2))(row), diagonal

    def formula(self, one: Vector, other: Vector) -> Expr:
        gamma = make_unpadded_result("gamma", (variable("γ"),), self.gamma)
        if self.name == "rbf":
            return Exp(Difference(None, Product(gamma, Reduction(Square(Difference(one, other))))))
        product = Reduction(Product(one, other))
        constant = make_unpadded_result("constant", (variable("r"),), self.coef0)
        return (
            product if self.name == "linear" else Power(Sum((Product(gamma, product), constant)), self.degree)
        )

    def describe(self) -> Message:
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
