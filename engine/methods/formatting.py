"""How a model's predictions and scores are headed and written for the user."""

from engine.digits import brief, percent
from engine.messages import _
from engine.methods.model import Model


def prediction_heading(model: Model) -> str:
    schema = model.data.schema
    return _("Predicted") if schema.has_answers else schema.target


def score_heading(model: Model, class_name: str) -> str:
    return f"P({class_name})" if model.has_probabilities else _("Score({name})", name=class_name)


def format_score(model: Model, score: float) -> str:
    return percent(score) if model.has_probabilities else brief(round(score, 12))
