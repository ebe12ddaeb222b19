"""The record of a split or leaf that the user chose by hand."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, replace

# The names of branches that are not categories.
_FIXED_BRANCH_NAMES = {"le", "gt", "lt", "ge", "in", "out", "known", "(blank)"}


@dataclass(frozen=True)
class Override:
    """The user's own choice for the node at the end of `path`, a list of branch names."""

    path: tuple[str, ...]
    feature: str | None = None  # the column to split on, or None for a leaf
    threshold: float | None = None  # with neither this nor `values`, the column's best split is made
    values: tuple[str, ...] = ()  # the categories on the first branch
    asked: tuple[str, ...] = ()  # the columns along the path when the choice was made, if they must match

    def __post_init__(self) -> None:
        for name in ("path", "values", "asked"):
            if isinstance(getattr(self, name), str):
                raise TypeError(name)
            object.__setattr__(self, name, tuple(map(str, getattr(self, name))))
        if self.threshold is not None:
            object.__setattr__(self, "threshold", float(self.threshold))

    def with_renamed_columns(self, renamed: Mapping[str, str]) -> "Override":
        asked = tuple(renamed.get(name, name) for name in self.asked)
        return replace(self, feature=self.feature and renamed.get(self.feature, self.feature), asked=asked)

    def restricted_to(self, names: Container[str]) -> "Override | None":
        """Return this choice without the categories that are gone, or None if it can no longer apply."""
        features = filter(None, (self.feature, *self.asked))
        categories = set(self.path) - _FIXED_BRANCH_NAMES
        if not all(name in names for name in (*features, *categories)):
            return None
        values = tuple(value for value in self.values if value in names)
        return None if self.values and not values else replace(self, values=values)

    def is_at_or_below(self, path: tuple[str, ...]) -> bool:
        """Return whether this choice is at the end of `path` or below it."""
        return self.path[: len(path)] == path

    def descend(self, column: str, branch: str) -> "Override | None":
        """Return this choice as seen from one branch further down, or None if it does not lie that way."""
        if self.path[:1] != (branch,) or self.asked[:1] not in ((), (column,)):
            return None
        return replace(self, path=self.path[1:], asked=self.asked[1:])
