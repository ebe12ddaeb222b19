"""Brings the catalogues up to date with the source, compiles them, and lists what they still lack."""

import ast
import io
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog, mofile, pofile

from engine.messages import ENGLISH, LANGUAGES

ROOT = Path(__file__).parents[1]
FOLDER = ROOT / "resources" / "translations"
_TEMPLATE_COUNTS = {"_": 1, "message": 1, "counted": 2}


def find_message_calls() -> Iterator[tuple[str, ast.Call]]:
    """Yield each call in the source that makes a message, with the path of its file."""
    for path in (ROOT / "main.py", *sorted(ROOT.glob("engine/**/*.py")), *sorted(ROOT.glob("gui/**/*.py"))):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in _TEMPLATE_COUNTS:
                yield path.relative_to(ROOT).as_posix(), node


def call_templates(call: ast.Call) -> tuple[str, ...]:
    """Return a message's template, or its singular and its plural."""
    count = _TEMPLATE_COUNTS[getattr(call.func, "id", "")]
    return tuple(ast.literal_eval(text) for text in call.args[:count])


def extract_catalogue() -> Catalog:
    """Return a catalogue of every message in the source, without translations."""
    catalogue = Catalog()
    for path, call in find_message_calls():
        templates = call_templates(call)
        catalogue.add(templates if len(templates) > 1 else templates[0], locations=[(path, 0)])
    return catalogue


def read_catalogue(code: str) -> Catalog:
    with (FOLDER / f"{code}.po").open("rb") as stream:
        return pofile.read_po(stream, code)


def compile_catalogue(catalogue: Catalog) -> bytes:
    """Return the contents of the catalogue's .mo file."""
    stream = io.BytesIO()
    mofile.write_mo(stream, catalogue)
    return stream.getvalue()


def main() -> None:
    for code in set(LANGUAGES) - {ENGLISH}:
        catalogue = read_catalogue(code)
        catalogue.update(extract_catalogue(), no_fuzzy_matching=True, update_creation_date=False)
        with (FOLDER / f"{code}.po").open("wb") as stream:
            pofile.write_po(stream, catalogue, width=0, ignore_obsolete=True, no_location=True)
        (FOLDER / f"{code}.mo").write_bytes(compile_catalogue(read_catalogue(code)))
        for entry in catalogue:
            if entry.id and not "".join(entry.string or ""):
                print(f"{code} lacks: {entry.id}")


if __name__ == "__main__":
    main()
