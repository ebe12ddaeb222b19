"""The help text of logistic regression."""

from engine.messages import message
from engine.models.method_help import MethodHelp

LOGISTIC_HELP = MethodHelp(
    message("Give each column a weight, and let the weighted sum be the logarithm of the odds."),
    message(
        "The weights start at 0, and are improved step by step until the training rows’ own classes are as "
        "probable as they can be. A penalty keeps the weights small; an L1 penalty sets some to exactly 0."
    ),
    message(
        "The weighted sum is turned into a probability by the sigmoid or, for more than two classes, by the "
        "softmax."
    ),
    message(
        "Its boundaries are straight. If a line parts the classes perfectly, the weights grow without end "
        "unless there is a penalty."
    ),
)
