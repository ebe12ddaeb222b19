"""What nearest mean and the discriminants share: a centre for each group of rows, and its shape."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import BoolArray, FloatArray, IntArray
from engine.messages import Message, message, quote_names
from engine.models.common.contours import UNIT_CIRCLE, project_outline
from engine.models.common.scoring_model import PreprocessedModel
from engine.models.discriminant.fitting import FALLBACK_VARIANCE
from engine.saved_arrays import Saved
from engine.working.overlays import CentroidOverlay, CurvesOverlay


@dataclass(frozen=True, eq=False, repr=False)
class CentroidModel(PreprocessedModel):
    row_groups: Annotated[IntArray, Saved("group")]  # of each training row
    means: Annotated[FloatArray, Saved("means")]  # groups × dimensions
    covariances: Annotated[
        FloatArray, Saved("covariances")
    ]  # as measured: one for each group, one for all, or none
    whitening: Annotated[
        FloatArray, Saved("whitening")
    ]  # of each, as used: the Mahalanobis distance is ‖whitening·(x − mean)‖
    log_determinants: Annotated[FloatArray, Saved("log_determinants")]
    is_singular: Annotated[
        BoolArray, Saved("is_flat")
    ]  # covariances × dimensions: whether it is part of a direction with no spread

    @cached_property
    def group_classes(self) -> IntArray:
        """Each group's class."""
        groups, firsts = np.unique(self.row_groups, return_index=True)
        return self.data.y[firsts[groups >= 0]]

    @cached_property
    def group_names(self) -> list[str]:
        return [self.classes[owner] for owner in self.group_classes]

    @property
    def is_pooled(self) -> bool:
        return len(self.whitening) == 1 < len(self.means)

    def covariance_index(self, group: int) -> int:
        return 0 if self.is_pooled else group

    def inverse_covariance(self, shape: int) -> FloatArray:
        return self.whitening[shape].T @ self.whitening[shape]

    def squared_distances(self, x: FloatArray) -> FloatArray:
        """Groups × cases."""
        points, means = self.preprocessor.transform(x), self.means
        if self.is_pooled:
            points, means = (
                self.whitening[0] @ (points - means[0][:, None]),
                (means - means[0]) @ self.whitening[0].T,
            )
        squares = np.empty((len(means), x.shape[1]))
        for group, mean in enumerate(means):
            apart = points - mean[:, None]
            if len(self.whitening) == len(means):
                apart = self.whitening[group] @ apart
            squares[group] = np.einsum("ij,ij->j", apart, apart)
        return squares

    def centre_overlays(self) -> list[CentroidOverlay]:
        return [
            CentroidOverlay(self.preprocessor.inverse_transform(mean), int(owner))
            for mean, owner in zip(self.means, self.group_classes, strict=True)
        ]

    def ellipse_overlays(self, size: float, meaning: Message) -> list[CurvesOverlay]:
        def outline(group: int, both: list[int]) -> FloatArray:
            spread = np.linalg.solve(
                self.whitening[self.covariance_index(group)].T, np.eye(len(self.preprocessor))[:, both]
            )
            return size * np.linalg.qr(spread).R.T @ UNIT_CIRCLE

        return [
            CurvesOverlay(
                partial(
                    project_outline, space=self.preprocessor, centre=mean, outline=partial(outline, group)
                ),
                meaning,
                int(owner),
                True,
            )
            for group, (mean, owner) in enumerate(zip(self.means, self.group_classes, strict=True))
            if len(self.whitening)
        ]

    def singular_covariance_notes(self, is_flat: BoolArray) -> list[Message]:
        names = [
            self.preprocessor.dimension_name(dimension) for dimension in np.flatnonzero(is_flat).tolist()
        ]
        said = message(
            "A covariance is singular: within a class, {names} stay constant or follow from other columns. "
            "So that it can be inverted, each direction with no spread is "
            "given {share} of the columns’ variance.",
            names=quote_names(names),
            share=f"{FALLBACK_VARIANCE:.0%}",
        )
        return [said] * bool(names)

    def notes(self) -> list[Message]:
        return self.singular_covariance_notes(self.is_singular.sum(axis=0) > 0)
