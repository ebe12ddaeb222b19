"""Splitting a column's name into words, so that it is recognised however it is written."""

import re

_WORD_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|[\s_.?？:-]+")


def name_words(name: str) -> str:
    """Return the name in lower case with single spaces: "EmployeeID" and "employee_id" give "employee id"."""
    return " ".join(_WORD_BOUNDARY.sub(" ", name).casefold().split())
