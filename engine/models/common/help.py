"""The help page of the majority model."""

from engine.messages import message
from engine.models.method_help import MethodHelp

MAJORITY_HELP = MethodHelp(
    message("The best that can be done without a look at the inputs."),
    message("The rows of each class are counted; for a number, they are averaged."),
    message("Every case gets the same answer: the commonest class, or the mean."),
    message(
        "Where one class is rare, this guess has a high accuracy and is of no use. Compare every model with "
        "it."
    ),
)
