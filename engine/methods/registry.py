"""Every method. A new one needs its own folder and a line here."""

from collections.abc import Mapping

from engine.errors import DataError
from engine.features.dataset import dataset_of
from engine.messages import Listing, message
from engine.methods.model import Method, Model
from engine.methods.trees.methods import CART, ID3
from engine.progress import Progress, unwatched
from engine.table.column import Role
from engine.table.table import Table

METHODS = {method.name: method for method in (ID3, CART)}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise DataError(
            message("There is no method “{name}”.", name=name),
            message("The methods are {names}.", names=Listing(list(METHODS), len(METHODS))),
        )
    return METHODS[name]


def train(
    table: Table,
    method: str,
    *,
    target: str | None = None,
    settings: Mapping[str, object] | None = None,
    progress: Progress = unwatched,
) -> Model:
    """Train on every row that has a class. The target is the table's own unless one is named."""
    chosen = method_named(method)
    if target is not None:
        table = table.with_role(target, Role.TARGET)
    return chosen.fit(chosen, dataset_of(table), chosen.defaults.changed(settings or {}), progress)
