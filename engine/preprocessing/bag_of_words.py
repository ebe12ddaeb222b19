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
_MAX_MATRIX_CELLS = 20_000_000  # words × rows; a long table gets fewer words
_MIN_WORDS = 20
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese are written without spaces
_LETTER = rf"[^\W_{_UNSPACED}]"
_RUN = re.compile(rf"([{_UNSPACED}]+)|{_LETTER}+(?:'{_LETTER}+)?")


def tokenise(text: str) -> Iterator[str]:
    """Yield the words of a text in lower case. Chinese and Japanese yield overlapping character pairs."""
    for run in _RUN.finditer(unicodedata.normalize("NFKC", text).casefold().replace("’", "'")):
        if unspaced := run[1]:
            yield from (unspaced[start : start + 2] for start in range(max(len(unspaced) - 1, 1)))
        else:
            yield run[0]


def word_feature_name(column: str, word: str) -> str:
    return f"{column}: {word}"


def is_cjk_word(word: str) -> bool:
    run = _RUN.match(word)
    return bool(run and run[1])


def build_vocabulary(column: Column, rows: IntArray) -> tuple[str, ...]:
    """Return the words that occur in the most of these rows. A tie goes to the word that appears first."""
    index = _token_index(column)
    word_count = len(index.word_codes)
    token_rows, tokens = index.gather_tokens(column.values[rows])
    used_words, first_positions = np.unique(tokens, return_index=True)
    row_word_pairs = np.unique(token_rows * word_count + tokens)
    document_frequencies = np.bincount(row_word_pairs % max(word_count, 1), minlength=word_count)[used_words]
    max_words = min(MAX_WORDS, max(_MAX_MATRIX_CELLS // max(len(rows), 1), _MIN_WORDS))
    order = np.lexsort((first_positions, -document_frequencies))
    words = list(index.word_codes)
    return tuple(words[code] for code in used_words[order[:max_words]])


def count_words(column: Column, rows: IntArray | slice, vocabulary: Sequence[str]) -> FloatArray:
    """Return the counts of the vocabulary's words (words × rows). A missing text has no words."""
    index = _token_index(column)
    text_codes = column.values[rows]
    # Words outside the vocabulary are counted in a spare last row, which is dropped.
    vocabulary_indices = np.full(len(index.word_codes) + 1, len(vocabulary))
    vocabulary_indices[[index.word_codes.get(word, -1) for word in vocabulary]] = np.arange(len(vocabulary))
    token_rows, tokens = index.gather_tokens(text_codes)
    counts = np.zeros((len(vocabulary) + 1, len(text_codes)))
    np.add.at(counts, (vocabulary_indices[tokens], token_rows), 1)
    return counts[:-1]


@dataclass(frozen=True, eq=False)
class _TokenIndex:
    """The word codes of each of a column's distinct texts, one text after the other."""

    word_codes: dict[str, int]
    tokens: IntArray
    lengths: IntArray  # the tokens in each text, then a 0 for the missing code, -1

    def gather_tokens(self, text_codes: IntArray) -> tuple[IntArray, IntArray]:
        """Return, for every token of these texts, the index of its text in `text_codes` and its word code."""
        starts = (self.lengths.cumsum() - self.lengths)[text_codes]
        lengths = self.lengths[text_codes]
        return np.repeat(np.arange(len(text_codes)), lengths), self.tokens[
            concatenate_ranges(starts, lengths)
        ]


# Without this cache, every fold would tokenise the texts again.
_INDEXES: WeakKeyDictionary[Column, _TokenIndex] = WeakKeyDictionary()


def _token_index(column: Column) -> _TokenIndex:
    if column not in _INDEXES:
        codes: dict[str, int] = {}
        texts = [[codes.setdefault(word, len(codes)) for word in tokenise(text)] for text in column.labels]
        words = np.array([word for text in texts for word in text], np.intp)
        _INDEXES[column] = _TokenIndex(codes, words, np.array([*map(len, texts), 0]))
    return _INDEXES[column]
