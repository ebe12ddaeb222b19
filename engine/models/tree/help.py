"""The help texts that introduce ID3, C4.5 and CART."""

from engine.messages import message
from engine.models.method_help import MethodHelp

ID3_HELP = MethodHelp(
    message(
        "Ask the question that tells most about the class, then do the same in each group that the answers "
        "make."
    ),
    message(
        "Entropy measures how mixed the classes are. For each column, the rows are parted by its values, "
        "and the groups’ entropies are averaged by size. The fall from the node’s own entropy is the "
        "information gain. The column with the largest gain splits the node. A branch ends when its rows "
        "are all of one class, or no column is left."
    ),
    message(
        "The case answers the questions from the root down. The leaf where it ends gives its commonest class."
    ),
    message(
        "Gain favours columns with many values: a row number would win every time. And a tree that is grown "
        "until every leaf is pure has also learnt the noise."
    ),
)
C45_HELP = MethodHelp(
    message("ID3 with its weak points mended: columns with many values, blanks, and overgrown trees."),
    message(
        "Each column’s gain is divided by its split information, which is large for a split into many small "
        "groups. The largest gain ratio wins. A row with a blank goes down every branch, in part. "
        "Afterwards a subtree is cut off wherever a cautious estimate says that one leaf would make no more "
        "errors."
    ),
    message(
        "The case answers the questions from the root down. At a blank it follows every branch, and the "
        "leaves that it reaches share the decision."
    ),
    message(
        "The gain ratio can favour a lopsided split, whose split information is tiny. Programs therefore "
        "often let only columns with at least the average gain compete."
    ),
)
CART_HELP = MethodHelp(
    message(
        "Part the rows in two, again and again, each time with the yes-or-no question that leaves the "
        "purest halves."
    ),
    message(
        "Every threshold of each number and every value of each category is tried. The split with the least "
        "weighted Gini index is made; for a number, the one with the least variance. To prune, the subtree "
        "that saves fewest errors for each leaf is cut, round after round, and cross-validation picks one "
        "of those trees."
    ),
    message(
        "The case answers the questions from the root down. The leaf where it ends gives its commonest "
        "class, or its mean."
    ),
    message(
        "Its boundaries run along the axes, so a slanting one takes many steps. A few changed rows can give "
        "a very different tree."
    ),
)
