"""Worksheets with their keys, and hand-outs, as files."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from engine.classroom.exercise import Exercise
from engine.classroom.print_document import PrintDocument
from engine.classroom.variants import generate_variants
from engine.classroom.worksheet import Worksheet, WorksheetOptions
from engine.export.authorship import is_unchanged_export
from engine.export.classroom.document_sheet import PrintDocumentSheet
from engine.export.renderer import Renderer
from engine.export.text.markdown import markdown_text
from engine.export.xlsx.workbook import create_workbook
from engine.files import OutputFile, WriteError
from engine.messages import ItemList, _, message
from engine.progress import Progress, ignore_progress, sub_progress

WORKSHEET_SUFFIXES = (".xlsx", ".pdf")
HANDOUT_SUFFIXES = (".pdf", ".md")


def write_papers(
    papers: Sequence[PrintDocument], output: OutputFile, renderer: Renderer, progress: Progress
) -> None:
    """Write the papers as a workbook, a PDF or Markdown, as the file's suffix says."""
    if output.suffix == ".xlsx":
        with create_workbook(output, papers[0].decimals, progress) as book:
            for paper in papers:
                PrintDocumentSheet(book, paper, renderer).write()
    elif output.suffix == ".pdf":
        output.write_bytes(renderer.print_pdf(papers, progress))
    else:
        output.write_bytes("\n".join(map(markdown_text, papers)).encode())


@dataclass(frozen=True, eq=False)
class WorksheetExport:
    """What a teacher asks for."""

    exercise: Exercise
    options: WorksheetOptions
    variant_count: int = 0  # with none, the exercise is on the table itself
    seed: int = 0
    is_single_file: bool = False  # all variants in one PDF, and all keys in another

    def output_paths(self, path: Path) -> list[tuple[Path, Path]]:
        """Each exercise with its key."""
        require_suffix(path, WORKSHEET_SUFFIXES)
        if self.options.is_self_checking and path.suffix.lower() != ".xlsx":
            raise WriteError(
                message("Only a workbook can check itself."),
                message("Give a name that ends in .xlsx, or do without the checking."),
            )
        if self.is_single_file and path.suffix.lower() != ".pdf":
            raise WriteError(
                message("Only a PDF can hold all variants together."),
                message("Give a name that ends in .pdf."),
            )
        digits, loose = len(str(self.variant_count)), 0 if self.is_single_file else self.variant_count
        stems = [f"{path.stem}-{n + 1:0{digits}}" for n in range(loose)] or [path.stem]
        return [(path.with_stem(stem), path.with_stem(_("{name}-key", name=stem))) for stem in stems]

    def existing_sibling_files(self, path: Path) -> list[Path]:
        """Return the existing files, other than `path` itself, that keys and variants would replace."""
        return [file for file in chain(*self.output_paths(path)) if file != path and file.exists()]

    def write(
        self,
        output: OutputFile,
        renderer: Renderer,
        progress: Progress = ignore_progress,
        confirmed: Collection[Path] = (),
    ) -> None:
        """Write every exercise and key. `confirmed` are the files that the user has agreed to replace."""
        files = [[output.sibling(path) for path in pair] for pair in self.output_paths(output.path)]
        for path in self.existing_sibling_files(output.path):
            if path not in confirmed and not is_unchanged_export(path):
                raise WriteError(
                    message(
                        "“{file}” would be replaced, and it holds work that Chalktree did not write.",
                        file=path.name,
                    ),
                    message("Choose another name, or move that file away."),
                )
        drawn = generate_variants(
            self.exercise, self.variant_count, self.seed, sub_progress(progress, 0, 0.3)
        )
        sheets = [Worksheet(each, self.options, n) for n, each in enumerate(drawn, 1)]
        if self.is_single_file and sheets:
            for place, papers in enumerate(self._bound(sheets)):
                write_papers(
                    papers,
                    files[0][place],
                    renderer,
                    sub_progress(progress, 0.3 + 0.35 * place, 0.65 + 0.35 * place),
                )
            return
        for place, sheet in enumerate(sheets or [Worksheet(self.exercise, self.options)]):
            done = 0.3 + 0.7 * place / len(files)
            for papers, file in zip(sheet.build_documents(), files[place], strict=True):
                write_papers(papers, file, renderer, sub_progress(progress, done, done))

    def _bound(self, sheets: Sequence[Worksheet]) -> tuple[list[PrintDocument], list[PrintDocument]]:
        """The keys start with every variant's outcome."""
        exercises, keys = zip(*(sheet.build_documents() for sheet in sheets), strict=True)
        outcomes = [sheet.final_answer_section() for sheet in sheets]
        overview = replace(keys[0][0], title=_("All answers at a glance"), sections=outcomes)
        return [*chain(*exercises)], [overview, *chain(*keys)]


def require_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise WriteError(
            message("“{file}” is not named as a kind of file that this can be saved in.", file=path.name),
            message("Give a name that ends in one of {endings}.", endings=ItemList(suffixes)),
        )
