"""All the notes about one model, in the order in which they are shown."""

from engine.data.row_counts import is_homework
from engine.evaluation.evaluation import Evaluation
from engine.messages import Message
from engine.models.base import Model
from engine.models.mixins import model_notes
from engine.preprocessing.dataset import dataset_notes


def collect_model_notes(model: Model, evaluation: Evaluation | None) -> list[Message]:
    """Return what the user should know about how a model was trained and tested.

    A model of a homework table is always overfitted, so its score warnings are shown only with the scores.
    """
    notes: list[Message] = []
    if evaluation and not is_homework(model.data.table):
        notes += evaluation.score_warnings
    notes += dataset_notes(model.data)
    notes += model_notes(model)
    if evaluation:
        notes += evaluation.notes
    return notes
