"""Sentences for the user: kept as a template with its arguments, and translated when shown."""

import gettext
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import resources
from engine.formatting import DEFAULT_DECIMALS, format_rounded

ENGLISH = "en"
CHINESE = "zh_CN"
LANGUAGES = {ENGLISH: "English", CHINESE: "简体中文"}
_language = ENGLISH
_catalogue = gettext.NullTranslations()


def current_language() -> str:
    return _language


def set_language(code: str) -> None:
    """Translate every message from now on into the language `code`, a key of `LANGUAGES`."""
    global _language, _catalogue
    _language = code
    _catalogue = gettext.NullTranslations()
    if code != ENGLISH:
        with (resources.FOLDER / "translations" / f"{code}.mo").open("rb") as stream:
            _catalogue = gettext.GNUTranslations(stream)


def language_for_locale(locale: str) -> str:
    """Return the language for a locale such as zh-Hans-CN, zh_TW.UTF-8 or Chinese (Simplified)_China."""
    return CHINESE if locale.lower().startswith(("zh", "chinese")) else ENGLISH


@dataclass(frozen=True)
class Message:
    """An English template and its arguments. With a `plural`, the argument `n` chooses the form."""

    template: str
    arguments: Mapping[str, object] = field(default_factory=dict, hash=False)
    plural: str | None = None

    def text(self, decimals: int = DEFAULT_DECIMALS) -> str:
        """Return the message in the current language, with floats rounded to `decimals`."""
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
    """A list of items within a sentence, which ends in "and 3 more" after `max_items`."""

    items: Sequence[object]
    max_items: int = 8
    separator: Message | None = None
    total: int | None = None  # the full count, if `items` holds only the first few

    def text(self, decimals: int = DEFAULT_DECIMALS) -> str:
        separator = self.separator.text() if self.separator else _(", ")
        shown = separator.join(format_argument(item, decimals) for item in self.items[: self.max_items])
        hidden_count = (self.total or len(self.items)) - self.max_items
        return shown if hidden_count <= 0 else _("{items} and {n} more", items=shown, n=hidden_count)

    def __str__(self) -> str:
        return self.text()


def message(template: str, /, **arguments: object) -> Message:
    """Return a message that is translated when it is shown."""
    return Message(template, arguments)


def counted(singular: str, plural: str, n: int, /, **arguments: object) -> Message:
    """Return a message whose singular or plural form is chosen by `n`, which also fills in `{n}`."""
    return Message(singular, {"n": int(n), **arguments}, plural)


def join_sentences(*parts: object) -> Message:
    """Join the non-empty parts into one paragraph. Chinese puts no space between them."""
    sentences = [part for part in parts if part]
    first, *rest = sentences or [""]
    if not rest:
        return Message("{text}", {"text": first})
    return message("{sentence} {next}", sentence=first, next=join_sentences(*rest))


def verbatim(text: str) -> Message:
    """Wrap text that must not be translated in a message."""
    return Message("{text}", {"text": text})


def _(template: str, /, **arguments: object) -> str:
    """Return a message translated at once, for text that goes straight to the screen."""
    return Message(template, arguments).text()


def quote_names(names: Iterable[str], max_items: int = 8) -> ItemList:
    """Return the names in quotation marks, as a list that shows up to `max_items` of them."""
    return ItemList([message("“{name}”", name=name) for name in names], max_items)


def format_argument(value: object, decimals: int = DEFAULT_DECIMALS) -> str:
    """Return a message's argument as text. Floats are results of a calculation, so they are rounded."""
    if isinstance(value, Message | ItemList):
        return value.text(decimals)
    if isinstance(value, float):
        return format_rounded(value, decimals)
    return f"{value:,}" if isinstance(value, int) else str(value)
