"""The help pages of the ensemble methods."""

from engine.messages import message
from engine.models.method_help import MethodHelp

RANDOM_FOREST_HELP = MethodHelp(
    message("One deep tree is erratic. Many trees that err in different ways are, taken together, steady."),
    message(
        "Each tree gets its own sample of the rows, drawn with replacement. At every node only a few "
        "columns, drawn at random, may compete, so that the trees do not all lean on the same ones. The "
        "rows that a tree never saw test it for free: that is the out-of-bag error."
    ),
    message(
        "The case goes down every tree. The class with most votes wins; for a number, the answers are "
        "averaged."
    ),
    message(
        "It is hard to read as a whole. Importance by impurity flatters columns with many values, so "
        "compare it with importance by permutation."
    ),
)
BAGGING_HELP = MethodHelp(
    message("Grow the same kind of tree on many reshuffled versions of the table, and let the trees vote."),
    message(
        "Each tree gets as many rows as the table has, drawn with replacement, so about a third are left "
        "out and others count twice. The tree is grown in full, and all columns compete at every node."
    ),
    message(
        "The case goes down every tree. The class with most votes wins; for a number, the answers are "
        "averaged."
    ),
    message(
        "If one column is very strong, all the trees start with it and make the same errors. A random "
        "forest avoids that."
    ),
)
EXTRA_TREES_HELP = MethodHelp(
    message(
        "A random forest that does not even look for the best threshold, and so has smoother boundaries."
    ),
    message(
        "Every tree gets all the rows. At each node a few columns are drawn, and for each of them one cut "
        "at random. The best of those few cuts is made."
    ),
    message(
        "The case goes down every tree. The class with most votes wins; for a number, the answers are "
        "averaged."
    ),
    message(
        "Its trees are larger than a random forest’s. With no row left out, it has no out-of-bag error "
        "unless you make it draw samples."
    ),
)
TREES_EMBEDDING_HELP = MethodHelp(
    message(
        "Random cuts divide the space into cells. Knowing its cells tells a simple method enough to draw a "
        "curved boundary."
    ),
    message(
        "Shallow trees are grown with random columns and random cuts, without a look at the classes. Each "
        "leaf becomes a new column, with 1 for the rows that end in it. Logistic regression or naive Bayes "
        "then learns from those columns."
    ),
    message("The case goes down every tree. The second method weighs the leaves where it ends."),
    message(
        "The cuts are blind, so useless columns get as many as useful ones. Where most columns are noise, a "
        "random forest does better."
    ),
)
ISOLATION_FOREST_HELP = MethodHelp(
    message(
        "An odd row lies far from the others, so a few random cuts are enough to set it apart. No target is "
        "needed."
    ),
    message(
        "Each tree gets a small sample of the rows, and cuts it at random until the rows stand alone or the "
        "depth limit is reached."
    ),
    message(
        "The case’s path length is averaged over the trees and compared with the usual length. A short path "
        "gives a score near 1; an ordinary row gets about 0.5 or less."
    ),
    message(
        "It ranks the rows, but it cannot say where odd begins, nor whether an odd row is a mistake or a "
        "discovery."
    ),
)
