"""Writing documents as a PDF of A4 pages. It is safe to call off the GUI thread."""

from collections.abc import Sequence

from PySide6.QtCore import QBuffer, QIODevice, QMarginsF, QRectF, Qt
from PySide6.QtGui import QPageSize, QPainter, QPdfWriter

from engine.classroom.print_document import PrintDocument
from engine.messages import _
from engine.progress import Progress, sub_progress
from gui.classroom.pdf_layout import PdfBlock, PdfLayout
from gui.plotting.picture_files import DPI
from gui.theme.appearance import pixel_font
from gui.theme.colours import LIGHT

_TEXT_AREA = QRectF(68, 60, 658, 990)  # of a page of 794 × 1123
_FOOTER_AREA = QRectF(_TEXT_AREA.left(), _TEXT_AREA.bottom() + 16, _TEXT_AREA.width(), 16)
_MAX_EMPTY_SHARE = 0.4  # the share of a page that may be left empty to keep a section in one piece


def render_pdf(documents: Sequence[PrintDocument], progress: Progress) -> bytes:
    """Return the bytes of a PDF in which each document starts on a new page."""
    pages_by_title: dict[str, list[list[PdfBlock]]] = {}  # each variant numbers its own pages
    for index, document in enumerate(documents):
        layout_progress = sub_progress(
            progress, 0.5 * index / len(documents), 0.5 * (index + 1) / len(documents)
        )
        sections = PdfLayout(document, _TEXT_AREA.size()).lay_out_sections(layout_progress)
        pages_by_title.setdefault(document.title, []).extend(_paginate(sections))
    pages = [
        (title, number, page)
        for title, title_pages in pages_by_title.items()
        for number, page in enumerate(title_pages, 1)
    ]
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setCreator("Chalktree")
    pdf.setTitle(documents[0].title)
    pdf.setResolution(DPI)
    pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    pdf.setPageMargins(QMarginsF())
    with QPainter(pdf) as painter:
        for index, (title, number, page) in enumerate(pages):
            progress(0.5 + 0.5 * index / len(pages))
            if index:
                pdf.newPage()
            _paint_page(painter, page)
            painter.setFont(pixel_font(10))
            painter.setPen(LIGHT.colour("muted"))
            painter.drawText(_FOOTER_AREA, Qt.AlignmentFlag.AlignLeft, title)
            page_label = _("Page {page} of {pages}", page=number, pages=len(pages_by_title[title]))
            painter.drawText(_FOOTER_AREA, Qt.AlignmentFlag.AlignRight, page_label)
    return bytes(buffer.data().data())


def _paginate(sections: Sequence[Sequence[PdfBlock]]) -> list[list[PdfBlock]]:
    """Return the blocks of each page. A table that goes on to a new page repeats its header there."""
    height = _TEXT_AREA.height()
    pages: list[list[PdfBlock]] = [[]]

    def remaining_height() -> float:
        return height - sum(block.height for block in pages[-1])

    for section in sections:
        if remaining_height() < min(sum(block.height for block in section), _MAX_EMPTY_SHARE * height):
            pages.append([])
        group: list[PdfBlock] = []
        for block in section:
            group.append(block)
            if block.keep_with_next and block is not section[-1]:
                continue
            if pages[-1] and remaining_height() < sum(member.height for member in group):
                header = group[0].repeated_header
                pages.append([header] if header else [])
            pages[-1] += group
            group = []
    return pages


def _paint_page(painter: QPainter, page: Sequence[PdfBlock]) -> None:
    top = _TEXT_AREA.top()
    for block in page:
        painter.save()
        painter.translate(_TEXT_AREA.left(), top)
        painter.setPen(LIGHT.colour("ink"))
        block.paint(painter)
        painter.restore()
        top += block.height
