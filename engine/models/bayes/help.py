"""The "How it works" pages of naive Bayes and TAN."""

from engine.messages import message
from engine.models.method_help import MethodHelp

NAIVE_BAYES_HELP = MethodHelp(
    message(
        "Ask in which class these values would be least surprising, taking each column as separate evidence."
    ),
    message(
        "The share of each class is its prior. Within each class, the values of every category are counted, "
        "and every number gets a mean and a variance."
    ),
    message(
        "For each class, the prior is multiplied by the probability of each of the case’s values. The "
        "products are divided by their sum, and the largest wins."
    ),
    message(
        "A single count of 0 rules a class out, unless the counts are smoothed. Columns that say the same "
        "thing are counted twice, so the probabilities are often too sure."
    ),
)
TAN_HELP = MethodHelp(
    message("Naive Bayes, but each column may also depend on one other column."),
    message(
        "For each pair of columns, conditional mutual information measures what one tells of the other once "
        "the class is known. The strongest links that make no loop join the columns into a tree. Each "
        "column’s values are then counted by class and by its parent’s value."
    ),
    message(
        "For each class, the prior is multiplied by the probability of each value, given the class and the "
        "value of its parent."
    ),
    message(
        "Its tables are larger than those of naive Bayes, and need more rows. An arrow shows that two "
        "columns go together, not that one causes the other."
    ),
)
