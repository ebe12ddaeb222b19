from functools import partial

from engine.messages import message
from engine.models.neighbours.help import KNN_HELP, RADIUS_NEIGHBOURS_HELP
from engine.models.neighbours.model import NeighboursModel
from engine.models.neighbours.settings import KnnSettings, RadiusSettings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import SUPERVISED_TASKS


def _effort(data: Dataset, settings: KnnSettings | RadiusSettings) -> float:
    """Nothing is fitted, but the first score measures every row against every other."""
    dimensions = len(data.x)
    per_pair = 1.5e-9 + 5e-11 * dimensions if settings.metric == "euclidean" else 6e-9 + 2e-9 * dimensions
    return len(data) ** 2 * (1e-8 if settings.metric == "cosine" else per_pair)


_entry = partial(NeighboursModel.build_method, tasks=SUPERVISED_TASKS, estimate_seconds=_effort)

KNN = _entry(
    "knn",
    message("kNN"),
    message("Nearest neighbours: a case gets the vote, or the mean, of the k training rows nearest to it."),
    KnnSettings(),
    KnnSettings(scaling="none"),
    help=KNN_HELP,
)
RADIUS_NEIGHBOURS = _entry(
    "radius-neighbours",
    message("Radius neighbours"),
    message("A case gets the vote, or the mean, of the training rows within a given distance."),
    RadiusSettings(),
    RadiusSettings(scaling="none"),
    help=RADIUS_NEIGHBOURS_HELP,
)
