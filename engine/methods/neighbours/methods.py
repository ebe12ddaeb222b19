from functools import partial

from engine.features.dataset import Dataset
from engine.features.schema import ANY_TARGET
from engine.messages import message
from engine.methods.neighbours.model import Neighbours
from engine.methods.neighbours.primers import KNN_PRIMER, RADIUS_NEIGHBOURS_PRIMER
from engine.methods.neighbours.settings import KnnSettings, RadiusSettings


def _effort(data: Dataset, settings: KnnSettings | RadiusSettings) -> float:
    """Nothing is fitted, but the first score measures every row against every other."""
    dimensions = len(data.x)
    per_pair = 1.5e-9 + 5e-11 * dimensions if settings.metric == "euclidean" else 6e-9 + 2e-9 * dimensions
    return len(data) ** 2 * (1e-8 if settings.metric == "cosine" else per_pair)


_entry = partial(Neighbours.entry, tasks=ANY_TARGET, effort=_effort)

KNN = _entry(
    "knn",
    message("kNN"),
    message("Nearest neighbours: a case gets the vote, or the mean, of the k training rows nearest to it."),
    KnnSettings(),
    KnnSettings(scaling="none"),
    primer=KNN_PRIMER,
)
RADIUS_NEIGHBOURS = _entry(
    "radius-neighbours",
    message("Radius neighbours"),
    message("A case gets the vote, or the mean, of the training rows within a given distance."),
    RadiusSettings(),
    RadiusSettings(scaling="none"),
    primer=RADIUS_NEIGHBOURS_PRIMER,
)
