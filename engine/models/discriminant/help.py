"""The help texts of nearest mean, sub-class means, LDA and QDA."""

from engine.messages import message
from engine.models.method_help import MethodHelp

NEAREST_MEAN_HELP = MethodHelp(
    message("Let each class be represented by one point, its mean."),
    message("The rows of each class are averaged, column by column."),
    message(
        "The case gets the class whose mean is nearest. The boundary between two classes lies halfway "
        "between their means."
    ),
    message("It fails where a class has several clusters, or is much more spread out than another."),
)
SUBCLASS_MEANS_HELP = MethodHelp(
    message("A class that has several clusters gets a mean for each."),
    message(
        "Each class is divided into sub-classes, by k-means or by a column that you name. The rows of each "
        "sub-class are averaged."
    ),
    message("The case gets the class to which the nearest of all those means belongs."),
    message(
        "You must choose how many sub-classes there are. With one for each row it becomes the nearest "
        "neighbour, and as sensitive to noise."
    ),
)
LDA_HELP = MethodHelp(
    message(
        "Take each class for a bell-shaped cloud. If all the clouds have the same shape, straight lines "
        "part them best."
    ),
    message(
        "Each class gets its mean and its prior. One covariance matrix, pooled over the classes, describes "
        "the shape that they share."
    ),
    message(
        "Each class’s score falls with the case’s Mahalanobis distance from its mean, and rises with its "
        "prior. The highest score wins."
    ),
    message(
        "It cannot follow a curved boundary, and far-off rows pull the means and the covariance towards them."
    ),
)
QDA_HELP = MethodHelp(
    message(
        "Take each class for a bell-shaped cloud with a shape of its own. The boundaries are then curves."
    ),
    message("Each class gets its mean, its prior and its own covariance matrix."),
    message(
        "Each class’s score falls with the case’s Mahalanobis distance from its mean and with the size of "
        "its cloud, and rises with its prior. The highest score wins."
    ),
    message(
        "A covariance matrix needs many more rows than there are columns. With small classes, the linear "
        "form is safer."
    ),
)
