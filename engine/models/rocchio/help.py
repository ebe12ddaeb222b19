from engine.messages import message
from engine.models.method_help import MethodHelp

ROCCHIO_HELP = MethodHelp(
    message(
        "Treat a document as a direction among words, and each class as the mean direction of its documents."
    ),
    message(
        "Each word’s count is weighted by how rare the word is among the documents, which is called tf-idf. "
        "The vectors are scaled to length 1 and averaged by class. The other classes’ documents can be "
        "subtracted in part."
    ),
    message("The case gets the class whose centroid makes the smallest angle with it: the largest cosine."),
    message(
        "It is meant for counts, not for measurements. A class that covers several unrelated subjects gets "
        "a centroid that is like none of them."
    ),
)
