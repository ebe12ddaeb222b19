from engine.evaluation.evaluation import Evaluation
from engine.messages import Message
from engine.models.base import Model
from engine.models.mixins import model_notes
from engine.preprocessing.dataset import dataset_notes

MAX_HOMEWORK_ROWS = 50


def collect_model_notes(model: Model, evaluation: Evaluation | None) -> list[Message]:
    """What the user should know about how a model was trained and tested.

    An exercise is always overfitted, so its cautions wait among the scores.
    """
    cautions = evaluation.score_warnings if evaluation and len(model.data.table) > MAX_HOMEWORK_ROWS else ()
    return [
        *cautions,
        *dataset_notes(model.data),
        *model_notes(model),
        *(evaluation.notes if evaluation else ()),
    ]
