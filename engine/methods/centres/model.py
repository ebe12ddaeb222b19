"""What nearest mean and the discriminants share: a centre for each group of rows, and its shape."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Annotated

import numpy as np

from engine.arrays import Flags, Floats, Ints
from engine.messages import Message, message, quoted
from engine.methods.centres.fitting import STAND_IN
from engine.methods.common.curves import CIRCLE, shadow
from engine.methods.common.model import SpaceModel
from engine.saved_arrays import Saved
from engine.working.marks import Centre, Lines


@dataclass(frozen=True, eq=False, repr=False)
class Centres(SpaceModel):
    group: Annotated[Ints, Saved("group")]  # of each training row
    means: Annotated[Floats, Saved("means")]  # groups × dimensions
    covariances: Annotated[
        Floats, Saved("covariances")
    ]  # as measured: one for each group, one for all, or none
    whitening: Annotated[
        Floats, Saved("whitening")
    ]  # of each, as used: the Mahalanobis distance is ‖whitening·(x − mean)‖
    log_determinants: Annotated[Floats, Saved("log_determinants")]
    is_flat: Annotated[
        Flags, Saved("is_flat")
    ]  # covariances × dimensions: whether it is part of a direction with no spread

    @cached_property
    def owners(self) -> Ints:
        """Each group's class."""
        groups, firsts = np.unique(self.group, return_index=True)
        return self.data.y[firsts[groups >= 0]]

    @cached_property
    def names(self) -> list[str]:
        return [self.classes[owner] for owner in self.owners]

    @property
    def is_pooled(self) -> bool:
        return len(self.whitening) == 1 < len(self.means)

    def shape_of(self, group: int) -> int:
        return 0 if self.is_pooled else group

    def inverse(self, shape: int) -> Floats:
        return self.whitening[shape].T @ self.whitening[shape]

    def squared_distances(self, x: Floats) -> Floats:
        """Groups × cases."""
        points, means = self.space.points(x), self.means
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

    def centre_marks(self) -> list[Centre]:
        return [
            Centre(self.space.unscaled(mean), int(owner))
            for mean, owner in zip(self.means, self.owners, strict=True)
        ]

    def ellipses(self, size: float, meaning: Message) -> list[Lines]:
        def outline(group: int, both: list[int]) -> Floats:
            spread = np.linalg.solve(self.whitening[self.shape_of(group)].T, np.eye(len(self.space))[:, both])
            return size * np.linalg.qr(spread).R.T @ CIRCLE

        return [
            Lines(
                partial(shadow, space=self.space, centre=mean, outline=partial(outline, group)),
                meaning,
                int(owner),
                True,
            )
            for group, (mean, owner) in enumerate(zip(self.means, self.owners, strict=True))
            if len(self.whitening)
        ]

    def singularity(self, is_flat: Flags) -> list[Message]:
        names = [self.space.name(dimension) for dimension in np.flatnonzero(is_flat).tolist()]
        said = message(
            "A covariance is singular: within a class, {names} stay constant or follow from other columns. "
            "So that it can be inverted, each direction with no spread is "
            "given {share} of the columns’ variance.",
            names=quoted(names),
            share=f"{STAND_IN:.0%}",
        )
        return [said] * bool(names)

    def notes(self) -> list[Message]:
        return self.singularity(self.is_flat.sum(axis=0) > 0)
