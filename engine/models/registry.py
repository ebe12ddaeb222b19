"""The registry of learning methods. A new method needs its own folder and an entry in `FAMILIES`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from engine.data.column import ColumnRole
from engine.data.column_inference import normalise_name
from engine.data.open_questions import require_settled
from engine.data.table import Table
from engine.errors import DataError
from engine.messages import ItemList, message
from engine.models.base import Method, Model
from engine.models.bayes.naive import NAIVE_BAYES
from engine.models.bayes.tan import TAN
from engine.models.boosting.method import GRADIENT_BOOSTING
from engine.models.common.majority import MAJORITY
from engine.models.discriminant.lda_qda import LDA, QDA
from engine.models.discriminant.nearest_mean import NEAREST_MEAN, SUBCLASS_MEANS
from engine.models.ensemble.methods import (
    BAGGING,
    EXTRA_TREES,
    ISOLATION_FOREST,
    RANDOM_FOREST,
    TREES_EMBEDDING,
)
from engine.models.linear.model import LOGISTIC
from engine.models.neighbours.methods import KNN, RADIUS_NEIGHBOURS
from engine.models.rocchio.model import ROCCHIO
from engine.models.svm.model import SVM
from engine.models.tree.methods import C45, CART, ID3
from engine.progress import Progress, ignore_progress

if TYPE_CHECKING:
    import pandas as pd

FAMILIES = (
    (ID3, C45, CART),
    (RANDOM_FOREST, BAGGING, EXTRA_TREES, TREES_EMBEDDING, ISOLATION_FOREST),
    (GRADIENT_BOOSTING,),
    (KNN, RADIUS_NEIGHBOURS, NEAREST_MEAN, SUBCLASS_MEANS, ROCCHIO),
    (NAIVE_BAYES, TAN),
    (LDA, QDA, LOGISTIC, SVM),
    (MAJORITY,),
)
METHODS = {method.name: method for family in FAMILIES for method in family}


def get_method(name: str) -> Method:
    """Return the method called `name`, or raise DataError."""
    if name not in METHODS:
        raise DataError(
            message("There is no method “{name}”.", name=name),
            message("The methods are {names}.", names=ItemList(list(METHODS), len(METHODS))),
        )
    return METHODS[name]


def find_method_with_preset(preset: str) -> Method:
    """Return the first method that has a preset of this name, or raise DataError."""
    for method in METHODS.values():
        if preset in method.presets:
            return method
    names = dict.fromkeys(name for method in METHODS.values() for name in method.presets)
    raise DataError(
        message("There is no preset “{name}”.", name=preset),
        message("The presets are {names}.", names=ItemList(list(names), len(names))),
    )


def train(
    table: "Table | pd.DataFrame",
    method: str,
    *,
    target: str | None = None,
    positive: str | None = None,
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int = 0,
    progress: Progress = ignore_progress,
) -> Model:
    """Train a model on every row of `table` whose target is known.

    `method` is a method's name, such as "cart". `target` names the column to predict, in place of the table's
    own target, and `positive` names its class of interest. `settings` override single values of the `preset`,
    or of the settings that the method starts with on a table of this size. `seed` fixes all random draws, and
    `progress` is called with the share of the work that is done.

    Raise DataError if a name or a setting is wrong, or if the table does not suit the method.
    """
    learner = get_method(method)
    if not isinstance(table, Table):
        table = Table.from_frame(table)
        target = None if target is None else normalise_name(str(target))  # as the frame's labels were
    if target is not None:
        table = table.with_role(target, ColumnRole.TARGET)
    if positive is not None:
        table = table.with_positive_class(str(positive))
    require_settled(table)
    data = learner.build_dataset(table, seed=seed)
    initial = learner.settings_when_named(table) if preset is None else learner.preset(preset)
    return learner.fit(data, initial.with_values(settings or {}), progress)
