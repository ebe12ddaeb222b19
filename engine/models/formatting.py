"""How a model's predictions and scores are headed and written for the user."""

from engine.formatting import format_percent, format_significant
from engine.messages import _
from engine.models.base import Model


def prediction_heading(model: Model) -> str:
    """Return the heading of a column of predictions. An unsupervised model names its own output."""
    schema = model.data.schema
    return _("Predicted") if schema.is_supervised else schema.target


def score_heading(model: Model, class_name: str) -> str:
    """Return the heading of the column that holds one class's probabilities or scores."""
    return f"P({class_name})" if model.has_probabilities else _("Score({name})", name=class_name)


def format_score(model: Model, score: float) -> str:
    """Format a probability as a percentage, and any other score as a plain number."""
    return format_percent(score) if model.has_probabilities else format_significant(round(score, 12))
