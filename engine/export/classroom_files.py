"""Worksheets with their keys, and hand-outs, as files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from engine.classroom.exercise import Exercise
from engine.classroom.paper import Paper
from engine.classroom.variants import variants_of
from engine.classroom.worksheet import Style, Worksheet
from engine.export.as_markdown import markdown_of
from engine.export.authorship import is_unchanged_export
from engine.export.book import writing_book
from engine.export.paper_sheet import PaperSheet
from engine.export.renderer import Renderer
from engine.files import OutputFile, WriteError
from engine.messages import Listing, _, message
from engine.progress import Progress, part, unwatched

WORKSHEET_SUFFIXES = (".xlsx", ".pdf")
HANDOUT_SUFFIXES = (".pdf", ".md")


def write_papers(papers: Sequence[Paper], output: OutputFile, renderer: Renderer, progress: Progress) -> None:
    """Write the papers as a workbook, a PDF or Markdown, as the file's suffix says."""
    if output.suffix == ".xlsx":
        with writing_book(output, papers[0].decimals, progress) as book:
            for paper in papers:
                PaperSheet(book, paper, renderer).write()
    elif output.suffix == ".pdf":
        output.write_bytes(renderer.print_pdf(papers, progress))
    else:
        output.write_bytes("\n".join(map(markdown_of, papers)).encode())


@dataclass(frozen=True, eq=False)
class Order:
    """What a teacher asks for."""

    exercise: Exercise
    style: Style
    variants: int = 0  # with none, the exercise is on the table itself
    seed: int = 0
    is_bound: bool = False  # all variants in one PDF, and all keys in another

    def files(self, path: Path) -> list[tuple[Path, Path]]:
        """Each exercise with its key."""
        require_suffix(path, WORKSHEET_SUFFIXES)
        if self.style.checks_itself and path.suffix.lower() != ".xlsx":
            raise WriteError(
                message("Only a workbook can check itself."),
                message("Give a name that ends in .xlsx, or do without the checking."),
            )
        if self.is_bound and path.suffix.lower() != ".pdf":
            raise WriteError(
                message("Only a PDF can hold all variants together."),
                message("Give a name that ends in .pdf."),
            )
        digits, loose = len(str(self.variants)), 0 if self.is_bound else self.variants
        stems = [f"{path.stem}-{n + 1:0{digits}}" for n in range(loose)] or [path.stem]
        return [(path.with_stem(stem), path.with_stem(_("{name}-key", name=stem))) for stem in stems]

    def unnamed_files_in_the_way(self, path: Path) -> list[Path]:
        """Return the existing files, other than `path` itself, that keys and variants would replace."""
        return [file for file in chain(*self.files(path)) if file != path and file.exists()]

    def write(
        self,
        output: OutputFile,
        renderer: Renderer,
        progress: Progress = unwatched,
        confirmed: Collection[Path] = (),
    ) -> None:
        """Write every exercise and key. `confirmed` are the files that the user has agreed to replace."""
        files = [[output.sibling(path) for path in pair] for pair in self.files(output.path)]
        for path in self.unnamed_files_in_the_way(output.path):
            if path not in confirmed and not is_unchanged_export(path):
                raise WriteError(
                    message(
                        "“{file}” would be replaced, and it holds work that Chalktree did not write.",
                        file=path.name,
                    ),
                    message("Choose another name, or move that file away."),
                )
        drawn = variants_of(self.exercise, self.variants, self.seed, part(progress, 0, 0.3))
        sheets = [Worksheet(each, self.style, n) for n, each in enumerate(drawn, 1)]
        if self.is_bound and sheets:
            for place, papers in enumerate(self._bound(sheets)):
                write_papers(
                    papers, files[0][place], renderer, part(progress, 0.3 + 0.35 * place, 0.65 + 0.35 * place)
                )
            return
        for place, sheet in enumerate(sheets or [Worksheet(self.exercise, self.style)]):
            done = 0.3 + 0.7 * place / len(files)
            for papers, file in zip(sheet.papers(), files[place], strict=True):
                write_papers(papers, file, renderer, part(progress, done, done))

    def _bound(self, sheets: Sequence[Worksheet]) -> tuple[list[Paper], list[Paper]]:
        """The keys start with every variant's outcome."""
        exercises, keys = zip(*(sheet.papers() for sheet in sheets), strict=True)
        outcomes = [sheet.outcome() for sheet in sheets]
        overview = replace(keys[0][0], title=_("All answers at a glance"), sections=outcomes)
        return [*chain(*exercises)], [overview, *chain(*keys)]


def require_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise WriteError(
            message("“{file}” is not named as a kind of file that this can be saved in.", file=path.name),
            message("Give a name that ends in one of {endings}.", endings=Listing(suffixes)),
        )
