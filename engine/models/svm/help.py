from engine.messages import message
from engine.models.method_help import MethodHelp

SVM_HELP = MethodHelp(
    message(
        "Of all the boundaries that part two classes, take the one with the widest empty margin on both "
        "sides."
    ),
    message(
        "Each row gets a multiplier. Most come out as 0; the others belong to the support vectors, which "
        "lie on or inside the margin. C is the price of a row inside it. A kernel measures likeness in a "
        "way that lets the boundary bend."
    ),
    message(
        "The case’s likeness to each support vector is weighted by its multiplier and added up. The sign of "
        "the sum gives the class. With more classes, every pair has a machine, and they vote."
    ),
    message(
        "It needs scaled columns and a well-chosen C and γ. It gives scores rather than probabilities, and "
        "is slow on large tables."
    ),
)
