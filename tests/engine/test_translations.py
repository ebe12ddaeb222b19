"""After changing a sentence, run `python scripts/translations.py` and translate what it lists."""

import re
from string import Formatter

import pytest

import engine
from engine.messages import CHINESE, language_for, set_language
from scripts import translations
from tests.support.tables import example


@pytest.fixture(scope="module")
def catalogue():
    return translations.read(CHINESE)


def arguments_of(text):
    return {name for _text, name, _spec, _conversion in Formatter().parse(text) if name}


def test_every_sentence_is_translated_with_its_arguments(catalogue):
    faults = []
    for wanted in filter(lambda entry: entry.id, translations.in_the_source()):
        english, entry = wanted.id[1] if wanted.pluralizable else wanted.id, catalogue.get(wanted.id)
        chinese = "".join(entry.string) if entry and not entry.fuzzy else ""
        is_still_english = (
            len(re.findall("[a-z]{3,} ", re.sub("{.*?}", "", english))) > 1 and chinese.isascii()
        )
        if not chinese or is_still_english or arguments_of(chinese) != arguments_of(english):
            faults.append(english)
    assert faults == []


def test_the_compiled_catalogue_is_up_to_date(catalogue):
    set_language(CHINESE)
    singles = [entry for entry in catalogue if entry.id and not entry.pluralizable and "{" not in entry.id]
    assert [engine.messages._(entry.id) for entry in singles] == [entry.string for entry in singles]


@pytest.mark.parametrize(
    ("method", "settings", "term"),
    [
        ("id3", {}, "信息增益"),
        ("c45", {}, "增益率"),
        ("cart", {}, "基尼指数"),
        ("cart", {"pruning": "pre"}, "预剪枝"),
        ("cart", {"pruning": "reduced_error"}, "后剪枝"),
    ],
)
def test_the_working_uses_the_textbooks_terms(method, settings, term):
    set_language(CHINESE)
    assert term in engine.train(example("watermelon.zh"), method, settings=settings).explain().text()


@pytest.mark.parametrize(
    ("locale", "code"),
    [
        ("zh-Hans-CN", "zh_CN"),
        ("zh_CN.UTF-8", "zh_CN"),
        ("Chinese (Simplified)_China", "zh_CN"),
        ("de_DE", "en"),
        ("", "en"),
    ],
)
def test_the_systems_language_is_recognised(locale, code):
    assert language_for(locale) == code
