"""Building a table with a row for each picture in a folder, and notes on the files that were skipped."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import chain, groupby, zip_longest
from pathlib import Path

import numpy as np

from engine.arrays import BoolArray, FloatArray
from engine.data.cells import Cells
from engine.data.column import Column, ColumnKind, ColumnRole
from engine.data.limits import MAX_TABLE_CELLS, is_within_limits
from engine.data.notes import Note
from engine.data.parsing import ParseFormat
from engine.data.source import TableSource
from engine.data.table import Table
from engine.errors import DataError
from engine.io.pictures.folder import PictureFolder, class_from_path, replace_invalid_characters, scan_folder
from engine.io.pictures.grid import InkGrid, ink_column_name
from engine.io.pictures.ink import GreyImage, compute_ink_densities, crop_to_ink
from engine.messages import ItemList, Message, _, counted, join_sentences, message, quote_names
from engine.progress import Progress, ignore_progress


class SkipReason(Enum):
    """Why a file gives no row."""

    NOT_A_PICTURE = auto()
    UNREADABLE = auto()
    TRUNCATED = auto()
    BLANK = auto()


PictureDecoder = Callable[[Path], GreyImage | SkipReason]


@dataclass(frozen=True, eq=False)
class DecodedPicture:
    file: Path
    grey_levels: GreyImage
    ink: BoolArray


def came_from_pictures(table: Table) -> bool:
    """Return whether the table was read from a folder of pictures, even if that has gone since."""
    source = table.source
    path = Path(source.path)
    if not source.path or source.has_addresses or path.is_file():
        return False
    return path.is_dir() or InkGrid.from_table(table) is not None


def read_preview_pictures(
    folder: PictureFolder, count: int, decode: PictureDecoder, progress: Progress = ignore_progress
) -> list[DecodedPicture]:
    """Return up to `count` usable pictures, taken from each class in turn."""
    classes = [list(files) for _name, files in groupby(folder.files, class_from_path)]
    pictures = []
    skipped = defaultdict(list)
    interleaved = filter(None, chain.from_iterable(zip_longest(*classes)))
    for index, file in enumerate(interleaved):
        progress(index / len(folder.files))
        decoded = _decode_picture(folder, file, decode)
        if isinstance(decoded, SkipReason):
            skipped[decoded].append(file)
        else:
            pictures.append(decoded)
        if len(pictures) == count:
            break
    if not pictures:
        raise _no_pictures_error(folder, skipped)
    return pictures


def require_grid_within_limits(folder: PictureFolder, side: int) -> None:
    if not is_within_limits(len(folder.files), side**2 + 2):
        raise DataError(
            message(
                "{n} files on a grid of {side} × {side} would make more than {most} cells.",
                n=len(folder.files),
                side=side,
                most=MAX_TABLE_CELLS,
            ),
            message("Choose a smaller grid, or a folder with fewer pictures."),
        )


def read_pictures(
    path: Path, side: int, decode: PictureDecoder, progress: Progress = ignore_progress
) -> Table:
    """Return a table with each picture's file name, its `side` × `side` ink densities and its class."""
    folder = scan_folder(path, progress)
    require_grid_within_limits(folder, side)
    grids = {}
    skipped = defaultdict(list)
    for index, file in enumerate(folder.files):
        progress(index / len(folder.files))
        decoded = _decode_picture(folder, file, decode)
        if isinstance(decoded, SkipReason):
            skipped[decoded].append(file)
        else:
            grids[file] = compute_ink_densities(decoded.ink, side)
    if not grids:
        raise _no_pictures_error(folder, skipped)
    notes = chain(_describe_skipped(folder, skipped), _describe_classes(folder, list(grids)))
    row_ids = np.arange(1, len(grids) + 1)
    return Table(_build_columns(grids, side), row_ids, TableSource(str(path)), tuple(map(Note, notes)))


def _decode_picture(folder: PictureFolder, file: Path, decode: PictureDecoder) -> DecodedPicture | SkipReason:
    path = folder.path / file
    try:
        greys = decode(path) if path.is_file() else SkipReason.UNREADABLE  # reading a pipe would never end
    except OSError:
        return SkipReason.UNREADABLE
    if isinstance(greys, SkipReason):
        return greys
    ink = crop_to_ink(greys)
    return SkipReason.BLANK if ink is None else DecodedPicture(file, greys, ink)


def _build_columns(grids: Mapping[Path, FloatArray], side: int) -> tuple[Column, ...]:
    is_unique = len({file.name for file in grids}) == len(grids)
    files = [
        replace_invalid_characters(file.name if is_unique else "/".join(file.parts[-2:])) for file in grids
    ]
    names = Cells.from_values(files)
    classes = Cells.from_values(list(map(class_from_path, grids)))
    densities = np.stack(list(grids.values()), axis=-1)
    inputs = [
        Column.from_cells(
            id,
            ink_column_name(*cell),
            Cells.from_numbers(densities[cell]),
            ColumnKind.NUMBER,
            ColumnRole.INPUT,
            ParseFormat(),
        )
        for id, cell in enumerate(np.ndindex(side, side), 1)
    ]
    label = Column.from_cells(0, _("file"), names, ColumnKind.TEXT, ColumnRole.LABEL, ParseFormat())
    target = Column.from_cells(
        len(inputs) + 1, _("class"), classes, ColumnKind.CATEGORY, ColumnRole.TARGET, ParseFormat()
    )
    return label, *inputs, replace(target, role_set_by_user=True)  # it stays so even if it starts blank


def _list_paths(paths: Sequence[Path]) -> ItemList:
    first = quote_names(replace_invalid_characters(path.as_posix()) for path in paths[: ItemList.max_items])
    return replace(first, total=len(paths))


def _describe_skipped(folder: PictureFolder, skipped: Mapping[SkipReason, list[Path]]) -> Iterator[Message]:
    if paths := [*skipped.get(SkipReason.UNREADABLE, ()), *folder.unreadable]:
        yield counted(
            "One file or folder could not be read, and is left out: {names}.",
            "{n} files or folders could not be read, and are left out: {names}.",
            len(paths),
            names=_list_paths(paths),
        )
    if paths := skipped.get(SkipReason.TRUNCATED, []):
        yield counted(
            "One picture’s file is cut off, and is left out: {names}.",
            "{n} pictures’ files are cut off, and are left out: {names}.",
            len(paths),
            names=_list_paths(paths),
        )
    if paths := skipped.get(SkipReason.BLANK, []):
        yield counted(
            "One picture is blank, and is left out: {names}.",
            "{n} pictures are blank, and are left out: {names}.",
            len(paths),
            names=_list_paths(paths),
        )
    if paths := skipped.get(SkipReason.NOT_A_PICTURE, []):
        yield counted(
            "One file is not a picture of a kind that Chalktree reads, and is left out: {names}.",
            "{n} files are not pictures of a kind that Chalktree reads, and are left out: {names}.",
            len(paths),
            names=_list_paths(paths),
        )
    if paths := folder.hidden:
        yield counted(
            "One hidden file or folder is left out: {names}.",
            "{n} hidden files or folders are left out: {names}.",
            len(paths),
            names=_list_paths(paths),
        )


def _describe_classes(folder: PictureFolder, pictures: list[Path]) -> Iterator[Message]:
    used = {file.parts[0] for file in pictures}
    if paths := [path for path in folder.sub_folders if path.name not in used]:
        yield counted(
            "One sub-folder has no usable picture, so it is not a class: {names}.",
            "{n} sub-folders have no usable picture, so they are not classes: {names}.",
            len(paths),
            names=_list_paths(paths),
        )
    if paths := list(dict.fromkeys(file.parent for file in pictures if len(file.parts) > 2)):
        yield message(
            "Only the first level of sub-folders gives classes, also to the pictures in {names}.",
            names=_list_paths(paths),
        )
    paths = [file for file in pictures if not class_from_path(file)]
    if len(paths) == len(pictures):
        yield message(
            "No picture is in a sub-folder, so none has a class. "
            "Type the classes into the last column, or make a sub-folder for each and reload."
        )
    elif paths:
        yield counted(
            "One picture is in no sub-folder, so its class is left for Predict to answer: {names}.",
            "{n} pictures are in no sub-folder, so their classes are left for Predict to answer: {names}.",
            len(paths),
            names=_list_paths(paths),
        )


def _no_pictures_error(folder: PictureFolder, skipped: Mapping[SkipReason, list[Path]]) -> DataError:
    cause = message(
        "“{folder}” holds no usable picture.", folder=replace_invalid_characters(folder.path.name)
    )
    return DataError(
        join_sentences(cause, *_describe_skipped(folder, skipped)),
        message("Choose a folder that has a sub-folder of PNG or JPEG pictures for each class."),
    )
