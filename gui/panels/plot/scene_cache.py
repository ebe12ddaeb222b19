"""The parts of one scene that the next can use again."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class SceneCache:
    """Each scene gets a new cache, which keeps only those entries of the previous one that it asks for."""

    def __init__(self, previous: "SceneCache | None" = None) -> None:
        self._previous: dict[Hashable, Any] = previous._entries if previous else {}
        self._entries: dict[Hashable, Any] = {}

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries or key in self._previous

    def get(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return the entry under `key`, calling `compute` if neither this scene nor the last has it."""
        if key not in self._entries:
            self._entries[key] = self._previous[key] if key in self._previous else compute()
        return self._entries[key]

    def call(self, function: Callable[..., T], *arguments: Hashable) -> T:
        """Return `function(*arguments)`, which is cached under the function and its arguments."""
        return self.get((function, arguments), lambda: function(*arguments))

    def drop_unused(self) -> None:
        """Release the previous scene's entries that this one did not ask for."""
        self._previous = {}
