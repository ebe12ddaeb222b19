"""The registry entries for k-nearest neighbours and radius neighbours."""

from functools import partial

from engine.messages import message
from engine.models.neighbours.help import KNN_HELP, RADIUS_NEIGHBOURS_HELP
from engine.models.neighbours.model import NeighboursModel
from engine.models.neighbours.settings import KnnSettings, RadiusSettings
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import SUPERVISED_TASKS


def _estimate_seconds(data: Dataset, settings: KnnSettings | RadiusSettings) -> float:
    """Return the time to measure every row against every other, since fitting itself takes none."""
    n_features = len(data.x)
    if settings.metric == "cosine":
        seconds_per_pair = 1e-8
    elif settings.metric == "euclidean":
        seconds_per_pair = 1.5e-9 + 5e-11 * n_features
    else:
        seconds_per_pair = 6e-9 + 2e-9 * n_features
    return len(data) ** 2 * seconds_per_pair


_build_method = partial(
    NeighboursModel.build_method, tasks=SUPERVISED_TASKS, estimate_seconds=_estimate_seconds
)

KNN = _build_method(
    "knn",
    message("kNN"),
    message("Nearest neighbours: a case gets the vote, or the mean, of the k training rows nearest to it."),
    KnnSettings(),
    KnnSettings(scaling="none"),
    help=KNN_HELP,
)
RADIUS_NEIGHBOURS = _build_method(
    "radius-neighbours",
    message("Radius neighbours"),
    message("A case gets the vote, or the mean, of the training rows within a given distance."),
    RadiusSettings(),
    RadiusSettings(scaling="none"),
    help=RADIUS_NEIGHBOURS_HELP,
)
