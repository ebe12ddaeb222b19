"""The tables that ship with the app."""

from dataclasses import dataclass
from pathlib import Path

import resources
from engine.messages import Message, message


@dataclass(frozen=True)
class Example:
    file: str
    title: Message
    about: Message
    credit: Message

    @property
    def path(self) -> Path:
        return resources.FOLDER / "examples" / self.file


_TEXTBOOK = message("A textbook exercise")
_INVENTED = message("Invented messages, model-labelled")
EXAMPLES = (
    Example(
        "weather.csv",
        message("Play tennis?"),
        message("The classic first tree: 14 days, worked out with ID3."),
        message("J. R. Quinlan (1986)"),
    ),
    Example(
        "blood-pressure.csv",
        message("Blood pressure"),
        message("CART on 14 people, with a number to cut and a tie to break."),
        _TEXTBOOK,
    ),
    Example(
        "iris.csv",
        message("Iris flowers"),
        message("150 flowers of three species. See the tree cut the plot."),
        message("R. A. Fisher (1936), UCI Repository, CC BY 4.0"),
    ),
    Example(
        "loan.zh.csv",
        message("Loans (贷款申请)"),
        message("15 applications, in Chinese. Two questions settle them all."),
        _TEXTBOOK,
    ),
    Example(
        "watermelon.zh.csv",
        message("Watermelons (西瓜)"),
        message("17 melons, in Chinese, with both categories and numbers."),
        _TEXTBOOK,
    ),
    Example(
        "votes.csv",
        message("Votes in Congress"),
        message("435 members and 16 votes, with gaps in the data."),
        message("Congressional Quarterly Almanac, J. Schlimmer (1987), UCI Repository, CC BY 4.0"),
    ),
    Example(
        "messages.csv",
        message("Spam or not?"),
        message("40 messages. Naive Bayes counts their words."),
        _INVENTED,
    ),
    Example(
        "messages.zh.csv",
        message("Text messages (短信)"),
        message("A spam filter in Chinese, from pairs of characters."),
        _INVENTED,
    ),
)
