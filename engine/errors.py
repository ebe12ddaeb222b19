from engine.messages import Message, join_sentences


class DataError(ValueError):
    """A fault in what the user gave, with its cause and its cure. Anything else raised is a bug."""

    def __init__(self, cause: Message, cure: Message) -> None:
        super().__init__(cause, cure)
        self.cause = cause
        self.cure = cure

    def __str__(self) -> str:
        return join_sentences(self.cause, self.cure).text()
