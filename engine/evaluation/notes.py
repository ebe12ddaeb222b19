from engine.evaluation.evaluation import Evaluation
from engine.features.dataset import dataset_notes
from engine.messages import Message
from engine.methods.model import Model


def notes_on(model: Model, evaluation: Evaluation | None) -> list[Message]:
    """What the user should know about how a model was trained and tested."""
    return [*dataset_notes(model.data), *model.notes(), *(evaluation.notes if evaluation else ())]
