"""A row for each picture in a folder, and a note on everything that gave none."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain, groupby, zip_longest
from pathlib import Path

import numpy as np

from engine.arrays import Flags, Floats
from engine.errors import DataError
from engine.messages import Listing, Message, _, counted, message, quoted, sentences
from engine.progress import Progress, unwatched
from engine.table.cells import Cells
from engine.table.column import Column, Kind, Role
from engine.table.limits import MOST_CELLS, fits
from engine.table.note import Note
from engine.table.pictures.folder import Folder, class_of, legible, listed
from engine.table.pictures.grid import InkGrid, cell_name
from engine.table.pictures.ink import Greys, cropped_ink, densities
from engine.table.source import Source
from engine.table.spelling import Spelling
from engine.table.table import Table


class Flaw(Enum):
    """Why a file gives no row."""

    NO_PICTURE = auto()
    UNREADABLE = auto()
    TRUNCATED = auto()
    BLANK = auto()


Decoder = Callable[[Path], Greys | Flaw]


@dataclass(frozen=True, eq=False)
class Sample:
    file: Path
    greys: Greys
    ink: Flags


def came_from_pictures(table: Table) -> bool:
    """Even if the folder has gone since."""
    source, path = table.source, Path(table.source.path)
    if not source.path or source.has_addresses or path.is_file():
        return False
    return path.is_dir() or InkGrid.of(table) is not None


def samples_of(folder: Folder, count: int, decode: Decoder, progress: Progress = unwatched) -> list[Sample]:
    """The first few usable pictures, from each class in turn."""
    classes = [list(files) for _name, files in groupby(folder.files, class_of)]
    samples, flawed = [], defaultdict(list)
    for done, file in enumerate(filter(None, chain.from_iterable(zip_longest(*classes)))):
        progress(done / len(folder.files))
        if isinstance(found := _examined(folder, file, decode), Flaw):
            flawed[found].append(file)
        else:
            samples.append(found)
        if len(samples) == count:
            break
    if not samples:
        raise _no_pictures(folder, flawed)
    return samples


def require_room(folder: Folder, side: int) -> None:
    if not fits(len(folder.files), side**2 + 2):
        raise DataError(
            message(
                "{n} files on a grid of {side} × {side} would make more than {most} cells.",
                n=len(folder.files),
                side=side,
                most=MOST_CELLS,
            ),
            message("Choose a smaller grid, or a folder with fewer pictures."),
        )


def read_pictures(path: Path, side: int, decode: Decoder, progress: Progress = unwatched) -> Table:
    folder = listed(path, progress)
    require_room(folder, side)
    grids, flawed = {}, defaultdict(list)
    for done, file in enumerate(folder.files):
        progress(done / len(folder.files))
        if isinstance(found := _examined(folder, file, decode), Flaw):
            flawed[found].append(file)
        else:
            grids[file] = densities(found.ink, side)
    if not grids:
        raise _no_pictures(folder, flawed)
    notes = chain(_left_out(folder, flawed), _on_the_classes(folder, list(grids)))
    return Table(
        _columns(grids, side), np.arange(1, len(grids) + 1), Source(str(path)), tuple(map(Note, notes))
    )


def _examined(folder: Folder, file: Path, decode: Decoder) -> Sample | Flaw:
    path = folder.path / file
    try:
        greys = decode(path) if path.is_file() else Flaw.UNREADABLE  # reading a pipe would never end
    except OSError:
        return Flaw.UNREADABLE
    if isinstance(greys, Flaw):
        return greys
    return Flaw.BLANK if (ink := cropped_ink(greys)) is None else Sample(file, greys, ink)


def _columns(grids: Mapping[Path, Floats], side: int) -> tuple[Column, ...]:
    is_unique = len({file.name for file in grids}) == len(grids)
    files = [legible(file.name if is_unique else "/".join(file.parts[-2:])) for file in grids]
    names, classes = Cells.of(files), Cells.of(list(map(class_of, grids)))
    inks = np.stack(list(grids.values()), axis=-1)
    inputs = [
        Column.of(id, cell_name(*cell), Cells.of_numbers(inks[cell]), Kind.NUMBER, Role.INPUT, Spelling())
        for id, cell in enumerate(np.ndindex(side, side), 1)
    ]
    label = Column.of(0, _("file"), names, Kind.TEXT, Role.LABEL, Spelling())
    target = Column.of(len(inputs) + 1, _("class"), classes, Kind.CATEGORY, Role.TARGET, Spelling())
    return label, *inputs, replace(target, role_is_chosen=True)  # it stays so even if it starts blank


def _named(paths: Sequence[Path]) -> Listing:
    first = quoted(legible(path.as_posix()) for path in paths[: Listing.most])
    return replace(first, total=len(paths))


def _left_out(folder: Folder, flawed: Mapping[Flaw, list[Path]]) -> Iterator[Message]:
    if paths := [*flawed.get(Flaw.UNREADABLE, ()), *folder.unreadable]:
        yield counted(
            "One file or folder could not be read, and is left out: {names}.",
            "{n} files or folders could not be read, and are left out: {names}.",
            len(paths),
            names=_named(paths),
        )
    if paths := flawed.get(Flaw.TRUNCATED, []):
        yield counted(
            "One picture’s file is cut off, and is left out: {names}.",
            "{n} pictures’ files are cut off, and are left out: {names}.",
            len(paths),
            names=_named(paths),
        )
    if paths := flawed.get(Flaw.BLANK, []):
        yield counted(
            "One picture is blank, and is left out: {names}.",
            "{n} pictures are blank, and are left out: {names}.",
            len(paths),
            names=_named(paths),
        )
    if paths := flawed.get(Flaw.NO_PICTURE, []):
        yield counted(
            "One file is not a picture of a kind that Chalktree reads, and is left out: {names}.",
            "{n} files are not pictures of a kind that Chalktree reads, and are left out: {names}.",
            len(paths),
            names=_named(paths),
        )
    if paths := folder.hidden:
        yield counted(
            "One hidden file or folder is left out: {names}.",
            "{n} hidden files or folders are left out: {names}.",
            len(paths),
            names=_named(paths),
        )


def _on_the_classes(folder: Folder, pictures: list[Path]) -> Iterator[Message]:
    used = {file.parts[0] for file in pictures}
    if paths := [path for path in folder.sub_folders if path.name not in used]:
        yield counted(
            "One sub-folder has no usable picture, so it is not a class: {names}.",
            "{n} sub-folders have no usable picture, so they are not classes: {names}.",
            len(paths),
            names=_named(paths),
        )
    if paths := list(dict.fromkeys(file.parent for file in pictures if len(file.parts) > 2)):
        yield message(
            "Only the first level of sub-folders gives classes, also to the pictures in {names}.",
            names=_named(paths),
        )
    if len(paths := [file for file in pictures if not class_of(file)]) == len(pictures):
        yield message(
            "No picture is in a sub-folder, so none has a class. "
            "Type the classes into the last column, or make a sub-folder for each and reload."
        )
    elif paths:
        yield counted(
            "One picture is in no sub-folder, so its class is left for Predict to answer: {names}.",
            "{n} pictures are in no sub-folder, so their classes are left for Predict to answer: {names}.",
            len(paths),
            names=_named(paths),
        )


def _no_pictures(folder: Folder, flawed: Mapping[Flaw, list[Path]]) -> DataError:
    cause = message("“{folder}” holds no usable picture.", folder=legible(folder.path.name))
    return DataError(
        sentences(cause, *_left_out(folder, flawed)),
        message("Choose a folder that has a sub-folder of PNG or JPEG pictures for each class."),
    )
