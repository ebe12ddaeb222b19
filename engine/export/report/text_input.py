"""The formulas that count the words of a Calculator's text."""

import string

from engine.export.report.input_cells import HelperCells
from engine.export.xlsx.workbook import LiveFormula
from engine.preprocessing.bag_of_words import is_cjk_word
from engine.preprocessing.schema import Feature

MAX_TEXT_LENGTH = 1000
_APOSTROPHES = (("’", "'"), (" '", "  "), ("' ", "  "))  # only one inside a word is a part of it
_POSITIONS = f"ROW($A$1:$A${MAX_TEXT_LENGTH})"


def word_count_formulas(helpers: HelperCells, feature: Feature, cell: str, typed: str) -> dict[str, str]:
    """Return the formula that counts each word in a cell that holds `typed`, by its feature's name."""
    formula = f'" "&LOWER({cell})&" "'
    padded_text = f" {typed.lower()} "
    for old, new in _APOSTROPHES:
        formula = f'SUBSTITUTE({formula},"{old}","{new}")'
        padded_text = padded_text.replace(old, new)
    (padded_cell,) = helpers.add(feature.name, [LiveFormula(formula, padded_text)])
    word_characters = set(
        "".join(feature.vocabulary)
        + "".join(filter(str.isalnum, typed.lower()))
        + string.ascii_lowercase
        + string.digits
        + "'"
    )
    # One cell lists the characters that continue a CJK word, and another those that continue any other word.
    character_cells = {}
    for is_cjk in set(map(is_cjk_word, feature.vocabulary)):
        characters = sorted(character for character in word_characters if is_cjk_word(character) == is_cjk)
        (character_cells[is_cjk],) = helpers.add(feature.name, ["".join(characters)])

    def count_formula(word: str) -> str:
        """Count a pair of Chinese characters wherever it stands, and any other word only if it is whole."""
        is_match = f'EXACT(MID({padded_cell},{_POSITIONS}+1,{len(word)}),"{word}")'
        if is_cjk_word(word) and len(word) == 2:
            return f"SUMPRODUCT(1*{is_match})"
        is_boundary = (
            f"ISERROR(FIND(MID({padded_cell},{_POSITIONS}+{offset},1),{character_cells[is_cjk_word(word)]}))"
            for offset in (0, len(word) + 1)
        )
        return f"SUMPRODUCT({'*'.join([is_match, *is_boundary])})"

    return {
        word_feature.name: count_formula(word)
        for word_feature, word in zip(feature.expanded_features, feature.vocabulary, strict=True)
    }
