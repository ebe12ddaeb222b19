"""Text as counts of its words."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from engine.arrays import FloatArray, IntArray, concatenate_ranges
from engine.data.column import Column

MAX_WORDS = 1000
_MOST_COUNTS, _FEWEST_WORDS = 20_000_000, 20  # words × rows; a long table gets fewer words
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese are written without spaces
_LETTER = rf"[^\W_{_UNSPACED}]"
_RUN = re.compile(rf"([{_UNSPACED}]+)|{_LETTER}+(?:'{_LETTER}+)?")


def tokenise(text: str) -> Iterator[str]:
    """In lower case. Chinese gives each pair of neighbouring characters."""
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")):
        if unspaced := run[1]:
            yield from (unspaced[at : at + 2] for at in range(max(len(unspaced) - 1, 1)))
        else:
            yield run[0]


def word_feature_name(column: str, word: str) -> str:
    return f"{column}: {word}"


def is_cjk_word(word: str) -> bool:
    return bool((run := _RUN.match(word)) and run[1])


def build_vocabulary(column: Column, rows: IntArray) -> tuple[str, ...]:
    """The words that are in most of these rows. Of equals, those that come first."""
    index = _index_of(column)
    lines, words = index.gather_tokens(column.values[rows])
    known, firsts = np.unique(words, return_index=True)
    pairs = np.unique(lines * len(index.word_codes) + words)
    in_rows = np.bincount(pairs % max(len(index.word_codes), 1), minlength=len(index.word_codes))[known]
    most = min(MAX_WORDS, max(_MOST_COUNTS // max(len(rows), 1), _FEWEST_WORDS))
    names = list(index.word_codes)
    return tuple(names[word] for word in known[np.lexsort((firsts, -in_rows))[:most]])


def count_words(column: Column, rows: IntArray | slice, wanted: Sequence[str]) -> FloatArray:
    """Words × rows. A blank is a text with no words."""
    index, texts = _index_of(column), column.values[rows]
    line_of = np.full(len(index.word_codes) + 1, len(wanted))  # other words land in a spare line
    line_of[[index.word_codes.get(word, -1) for word in wanted]] = np.arange(len(wanted))
    lines, words = index.gather_tokens(texts)
    counts = np.zeros((len(wanted) + 1, len(texts)))
    np.add.at(counts, (line_of[words], lines), 1)
    return counts[:-1]


@dataclass(frozen=True, eq=False)
class _TokenIndex:
    """The words of each of a column's different texts, one text after the other."""

    word_codes: dict[str, int]
    tokens: IntArray
    lengths: IntArray  # with a last 0, for a blank

    def gather_tokens(self, texts: IntArray) -> tuple[IntArray, IntArray]:
        """For each word that occurs: the place of its text in `texts`, and the word."""
        starts, lengths = (self.lengths.cumsum() - self.lengths)[texts], self.lengths[texts]
        return np.repeat(np.arange(len(texts)), lengths), self.tokens[concatenate_ranges(starts, lengths)]


_INDEXES: WeakKeyDictionary[Column, _TokenIndex] = (
    WeakKeyDictionary()
)  # every fold would split the texts anew


def _index_of(column: Column) -> _TokenIndex:
    if column not in _INDEXES:
        places: dict[str, int] = {}
        texts = [[places.setdefault(word, len(places)) for word in tokenise(text)] for text in column.labels]
        words = np.array([word for text in texts for word in text], np.intp)
        _INDEXES[column] = _TokenIndex(places, words, np.array([*map(len, texts), 0]))
    return _INDEXES[column]
