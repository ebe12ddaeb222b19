from engine.messages import message
from engine.models.method_help import MethodHelp

KNN_HELP = MethodHelp(
    message("A case is most likely of the same class as the rows that are nearest to it."),
    message(
        "Nothing is worked out in advance. The rows are put on one scale, and kept. A KD-tree can sort them "
        "into boxes, so that a search may skip those that are too far away."
    ),
    message(
        "The distance from the case to each row is measured, and the k nearest vote. Nearer ones can be "
        "given more weight. For a number, their values are averaged."
    ),
    message(
        "A small k follows the noise, and a large k blurs real detail. Without scaling, the column with the "
        "largest numbers decides everything."
    ),
)
RADIUS_NEIGHBOURS_HELP = MethodHelp(
    message("Ask every row within a fixed distance, however many those are."),
    message("Nothing is worked out in advance. The rows are put on one scale, and kept."),
    message(
        "All the rows within the radius vote. In a crowded place that is many, and in a lonely one few or "
        "none."
    ),
    message(
        "One radius seldom suits both the dense and the sparse parts of the data. With many columns, most "
        "circles are empty."
    ),
)
