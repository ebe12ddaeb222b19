"""Text as counts of its words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import Floats, Ints, stretches
from engine.table.column import Column

MOST_WORDS = 1000
_MOST_COUNTS, _FEWEST_WORDS = 20_000_000, 20  # words × rows; a long table gets fewer words
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese are written without spaces
_LETTER = rf"[^\W_{_UNSPACED}]"
_RUN = re.compile(rf"([{_UNSPACED}]+)|{_LETTER}+(?:'{_LETTER}+)?")


def words_in(text: str) -> Iterator[str]:
    """In lower case. Chinese gives each pair of neighbouring characters."""
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")):
        if unspaced := run[1]:
            yield from (unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1)))
        else:
            yield run[0]


def word_feature_name(column: str, word: str) -> str:
    return f"{column}: {word}"


def is_unspaced(word: str) -> bool:
    return bool((run := _RUN.match(word)) and run[1])


def vocabulary(column: Column, rows: Ints) -> tuple[str, ...]:
    """The words that are in most of these rows. Of equals, those that come first."""
    index = _index_of(column)
    lines, words = index.words_of(column.values[rows])
    known, firsts = np.unique(words, return_index=True)
    pairs = np.unique(lines * len(index.places) + words)
    in_rows = np.bincount(pairs % max(len(index.places), 1), minlength=len(index.places))[known]
    most = min(MOST_WORDS, max(_MOST_COUNTS // max(len(rows), 1), _FEWEST_WORDS))
    names = list(index.places)
    return tuple(names[word] for word in known[np.lexsort((firsts, -in_rows))[:most]])


def word_counts(column: Column, rows: Ints | slice, wanted: Sequence[str]) -> Floats:
    """Words × rows. A blank is a text with no words."""
    index, texts = _index_of(column), column.values[rows]
    line_of = np.full(len(index.places) + 1, len(wanted))  # other words land in a spare line
    line_of[[index.places.get(word, -1) for word in wanted]] = np.arange(len(wanted))
    lines, words = index.words_of(texts)
    counts = np.zeros((len(wanted) + 1, len(texts)))
    np.add.at(counts, (line_of[words], lines), 1)
    return counts[:-1]


@dataclass(frozen=True, eq=False)
class _Index:
    """The words of each of a column's different texts, one text after the other."""

    places: dict[str, int]
    words: Ints
    lengths: Ints  # with a last 0, for a blank

    def words_of(self, texts: Ints) -> tuple[Ints, Ints]:
        """For each word that occurs: the place of its text in `texts`, and the word."""
        starts, lengths = (self.lengths.cumsum() - self.lengths)[texts], self.lengths[texts]
        return np.repeat(np.arange(len(texts)), lengths), self.words[stretches(starts, lengths)]


_INDEXES: WeakKeyDictionary[Column, _Index] = WeakKeyDictionary()  # every fold would split the texts anew


def _index_of(column: Column) -> _Index:
    if column not in _INDEXES:
        places: dict[str, int] = {}
        texts = [[places.setdefault(word, len(places)) for word in words_in(text)] for text in column.labels]
        words = np.array([word for text in texts for word in text], np.intp)
        _INDEXES[column] = _Index(places, words, np.array([*map(len, texts), 0]))
    return _INDEXES[column]
