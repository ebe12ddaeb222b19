"""The one exception that the engine raises for bad input."""

from engine.messages import Message, join_sentences


class DataError(ValueError):
    """A problem with the user's data, file or settings. Any other exception is a bug.

    `cause` says what is wrong and `cure` says what to do about it. `str()` gives both, translated.
    """

    def __init__(self, cause: Message, cure: Message) -> None:
        super().__init__(cause, cure)
        self.cause = cause
        self.cure = cure

    def __str__(self) -> str:
        return join_sentences(self.cause, self.cure).text()
