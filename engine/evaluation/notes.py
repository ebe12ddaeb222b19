from engine.evaluation.evaluation import Evaluation
from engine.features.dataset import dataset_notes
from engine.messages import Message
from engine.methods.mixins import model_notes
from engine.methods.model import Model

MOST_ROWS_OF_AN_EXERCISE = 50


def notes_on(model: Model, evaluation: Evaluation | None) -> list[Message]:
    """What the user should know about how a model was trained and tested.

    An exercise is always overfitted, so its cautions wait among the scores.
    """
    cautions = evaluation.cautions if evaluation and len(model.data.table) > MOST_ROWS_OF_AN_EXERCISE else ()
    return [
        *cautions,
        *dataset_notes(model.data),
        *model_notes(model),
        *(evaluation.notes if evaluation else ()),
    ]
