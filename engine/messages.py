"""Sentences for the user: kept as a template with its arguments, and translated when shown."""

import gettext
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import resources
from engine.formatting import DEFAULT_DECIMALS, format_rounded

ENGLISH, CHINESE = "en", "zh_CN"
LANGUAGES = {ENGLISH: "English", CHINESE: "简体中文"}
_language, _catalogue = ENGLISH, gettext.NullTranslations()


def current_language() -> str:
    return _language


def set_language(code: str) -> None:
    global _language, _catalogue
    _language, _catalogue = code, gettext.NullTranslations()
    if code != ENGLISH:
        with (resources.FOLDER / "translations" / f"{code}.mo").open("rb") as stream:
            _catalogue = gettext.GNUTranslations(stream)


def language_for_locale(locale: str) -> str:
    """For a name such as zh-Hans-CN, zh_TW.UTF-8 or Windows' Chinese (Simplified)_China."""
    return CHINESE if locale.lower().startswith(("zh", "chinese")) else ENGLISH


@dataclass(frozen=True)
class Message:
    template: str
    arguments: Mapping[str, object] = field(default_factory=dict, hash=False)
    plural: str | None = None

    def text(self, decimals: int = DEFAULT_DECIMALS) -> str:
        if self.plural is None:
            template = _catalogue.gettext(self.template)
        else:
            template = _catalogue.ngettext(self.template, self.plural, int(str(self.arguments["n"])))
        return template.format_map(
            {name: format_argument(value, decimals) for name, value in self.arguments.items()}
        )

    def __str__(self) -> str:
        return self.text()


@dataclass(frozen=True)
class ItemList:
    """Items in a sentence, cut short where there are too many to read."""

    items: Sequence[object]
    max_items: int = 8
    separator: Message | None = None
    total: int | None = None  # where `items` are only the first of more

    def text(self, decimals: int = DEFAULT_DECIMALS) -> str:
        separator = self.separator.text() if self.separator else _(", ")
        start = separator.join(format_argument(item, decimals) for item in self.items[: self.max_items])
        rest = (self.total or len(self.items)) - self.max_items
        return start if rest <= 0 else _("{items} and {n} more", items=start, n=rest)

    def __str__(self) -> str:
        return self.text()


def message(template: str, /, **arguments: object) -> Message:
    return Message(template, arguments)


def counted(singular: str, plural: str, n: int, /, **arguments: object) -> Message:
    return Message(singular, {"n": int(n), **arguments}, plural)


def join_sentences(*parts: object) -> Message:
    """As one paragraph, without those that are empty. Chinese has no space between them."""
    first, *rest = [part for part in parts if part] or [""]
    if not rest:
        return Message("{text}", {"text": first})
    return message("{sentence} {next}", sentence=first, next=join_sentences(*rest))


def verbatim(text: str) -> Message:
    """Text that is already as the user reads it."""
    return Message("{text}", {"text": text})


def _(template: str, /, **arguments: object) -> str:
    """A message translated now, for text that goes straight to the screen."""
    return Message(template, arguments).text()


def quote_names(names: Iterable[str], most: int = 8) -> ItemList:
    return ItemList([message("“{name}”", name=name) for name in names], most)


def format_argument(value: object, decimals: int = DEFAULT_DECIMALS) -> str:
    """An argument as the user reads it. Floats are results of a calculation, so they are rounded."""
    if isinstance(value, Message | ItemList):
        return value.text(decimals)
    if isinstance(value, float):
        return format_rounded(value, decimals)
    return f"{value:,}" if isinstance(value, int) else str(value)
