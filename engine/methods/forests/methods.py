import math

from engine.features.dataset import Dataset
from engine.features.schema import ANY_TARGET, Task
from engine.messages import Message, message
from engine.methods.forests.embedding import Embedding
from engine.methods.forests.isolation import IsolationForest
from engine.methods.forests.model import ForestModel
from engine.methods.forests.primers import (
    BAGGING_PRIMER,
    EXTRA_TREES_PRIMER,
    ISOLATION_FOREST_PRIMER,
    RANDOM_FOREST_PRIMER,
    TREES_EMBEDDING_PRIMER,
)
from engine.methods.forests.settings import (
    BaggingSettings,
    EmbeddingSettings,
    ExtraTreesSettings,
    ForestSettings,
    IsolationSettings,
    RandomForestSettings,
)
from engine.methods.forests.voting import VotingForest
from engine.methods.model import Method
from engine.methods.primer import Primer


def _effort(data: Dataset, settings: ForestSettings) -> float:
    plan = settings.plan(data)
    depth = min(1.3 * math.log2(plan.sample_size + 1), plan.growth.max_depth or math.inf)
    return (
        1e-8 * plan.trees * plan.sample_size * depth * (plan.columns + 2) * (1 if data.schema.classes else 3)
    )


def _forest(
    name: str,
    title: Message,
    description: Message,
    kind: type[ForestModel],
    defaults: ForestSettings,
    tasks: frozenset[Task] = ANY_TARGET,
    *,
    primer: Primer,
) -> Method:
    return Method(
        name,
        title,
        description,
        defaults,
        tasks,
        kind.fit,
        kind.restore,
        {},
        primer,
        effort=_effort,
    )


RANDOM_FOREST = _forest(
    "random-forest",
    message("Random forest"),
    message(
        "Many trees answer together. Each is grown on a sample of the rows, with a few columns drawn at "
        "each node."
    ),
    VotingForest,
    RandomForestSettings(),
    primer=RANDOM_FOREST_PRIMER,
)
BAGGING = _forest(
    "bagging",
    message("Bagging"),
    message("Many trees answer together. Each is grown on a sample of the rows, with all the columns."),
    VotingForest,
    BaggingSettings(),
    primer=BAGGING_PRIMER,
)
EXTRA_TREES = _forest(
    "extra-trees",
    message("Extra trees"),
    message(
        "Many trees answer together. Each is grown on all the rows, with the best of a few random cuts at "
        "each node."
    ),
    VotingForest,
    ExtraTreesSettings(),
    primer=EXTRA_TREES_PRIMER,
)
TREES_EMBEDDING = _forest(
    "trees-embedding",
    message("Trees embedding"),
    message("Random trees turn each row into leaves, from which logistic regression or naive Bayes learns."),
    Embedding,
    EmbeddingSettings(),
    frozenset({Task.CLASSES}),
    primer=TREES_EMBEDDING_PRIMER,
)
ISOLATION_FOREST = _forest(
    "isolation-forest",
    message("Isolation forest"),
    message("Finds odd rows, with no target: those that a few random cuts set apart."),
    IsolationForest,
    IsolationSettings(),
    frozenset({Task.NONE}),
    primer=ISOLATION_FOREST_PRIMER,
)
