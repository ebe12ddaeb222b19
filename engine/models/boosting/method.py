"""The registry entry of gradient boosting, with its help page."""

from engine.messages import message
from engine.models.base import Method, Preset
from engine.models.boosting.model import BoostingModel
from engine.models.boosting.settings import BoostingSettings
from engine.models.method_help import MethodHelp
from engine.preprocessing.dataset import Dataset
from engine.preprocessing.schema import SUPERVISED_TASKS

_TEXTBOOK = BoostingSettings(
    rounds=3,
    learning_rate=1.0,
    max_depth=1,
    early_stopping="off",
    min_samples_leaf=1,
    l2=0.0,
    category_penalty=0.0,
)
_HELP = MethodHelp(
    message(
        "A small tree is a poor model. But each further tree can correct what the earlier ones get wrong."
    ),
    message(
        "Every row starts with the same guess. In each round a small tree is fitted to the residuals, which "
        "are what the guess still lacks, and a part of its correction is added. The rounds stop when some "
        "rows that were held out are no longer predicted better."
    ),
    message(
        "The case goes down every tree, and the values of its leaves are added to the starting guess. For "
        "classes, the sum is turned into a probability."
    ),
    message(
        "It is hard to read as a whole, and with too many rounds it learns noise. It cannot follow a trend "
        "beyond the numbers that it was trained on."
    ),
)


def _estimate_seconds(data: Dataset, settings: BoostingSettings) -> float:
    n_classes = len(data.schema.classes)
    n_trees = settings.max_rounds(settings.stops_early(len(data))) * (n_classes if n_classes > 2 else 1)
    return n_trees * settings.max_depth * (1e-4 + 1e-9 * data.x.size)


GRADIENT_BOOSTING = Method(
    "gradient-boosting",
    message("Gradient boosting"),
    message("Small trees are added one after another, each fitted to the errors that are left."),
    BoostingSettings(),
    SUPERVISED_TASKS,
    BoostingModel.fit,
    BoostingModel.restore,
    presets={
        "default": Preset(message("Default"), BoostingSettings()),
        "textbook": Preset(message("Textbook"), _TEXTBOOK),
    },
    help=_HELP,
    estimate_seconds=_estimate_seconds,
    relative_cost=lambda n_rows: 80,
)
