"""Every method. A new one needs its own folder and a line here."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from engine.errors import DataError
from engine.messages import Listing, message
from engine.methods.bayes.naive import NAIVE_BAYES
from engine.methods.bayes.tan import TAN
from engine.methods.centres.discriminants import LDA, QDA
from engine.methods.centres.means import NEAREST_MEAN, SUBCLASS_MEANS
from engine.methods.common.guess import MAJORITY
from engine.methods.forests.methods import (
    BAGGING,
    EXTRA_TREES,
    ISOLATION_FOREST,
    RANDOM_FOREST,
    TREES_EMBEDDING,
)
from engine.methods.linear.model import LOGISTIC
from engine.methods.model import Method, Model
from engine.methods.neighbours.methods import KNN, RADIUS_NEIGHBOURS
from engine.methods.rocchio.model import ROCCHIO
from engine.methods.svm.model import SVM
from engine.methods.trees.methods import C45, CART, ID3
from engine.progress import Progress, unwatched
from engine.table.column import Role
from engine.table.guessing import tidy_name
from engine.table.table import Table

if TYPE_CHECKING:
    import pandas as pd

FAMILIES = (
    (ID3, C45, CART),
    (RANDOM_FOREST, BAGGING, EXTRA_TREES, TREES_EMBEDDING, ISOLATION_FOREST),
    (KNN, RADIUS_NEIGHBOURS, NEAREST_MEAN, SUBCLASS_MEANS, ROCCHIO),
    (NAIVE_BAYES, TAN),
    (LDA, QDA, LOGISTIC, SVM),
    (MAJORITY,),
)
METHODS = {method.name: method for family in FAMILIES for method in family}


def method_named(name: str) -> Method:
    if name not in METHODS:
        raise DataError(
            message("There is no method “{name}”.", name=name),
            message("The methods are {names}.", names=Listing(list(METHODS), len(METHODS))),
        )
    return METHODS[name]


def method_with_preset(preset: str) -> Method:
    """The first that has it."""
    for method in METHODS.values():
        if preset in method.presets:
            return method
    names = dict.fromkeys(name for method in METHODS.values() for name in method.presets)
    raise DataError(
        message("There is no preset “{name}”.", name=preset),
        message("The presets are {names}.", names=Listing(list(names), len(names))),
    )


def train(
    table: "Table | pd.DataFrame",
    method: str,
    *,
    target: str | None = None,
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    progress: Progress = unwatched,
) -> Model:
    """Train on every row that has an answer. `settings` change the preset's, or the defaults."""
    chosen = method_named(method)
    if not isinstance(table, Table):
        table = Table.from_frame(table)
        target = None if target is None else tidy_name(str(target))  # as the frame's labels were
    if target is not None:
        table = table.with_role(target, Role.TARGET)
    return chosen.fit(
        chosen.dataset(table, seed=seed), chosen.preset(preset).changed(settings or {}), progress
    )
