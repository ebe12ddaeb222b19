"""Papers as a PDF of A4 pages. Safe to call off the GUI thread."""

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
_FOOT = QRectF(_TEXT_AREA.left(), _TEXT_AREA.bottom() + 16, _TEXT_AREA.width(), 16)
_MOST_LEFT_EMPTY = 0.4  # of a page, to keep a section in one piece


def render_pdf(papers: Sequence[PrintDocument], progress: Progress) -> bytes:
    pages_of: dict[str, list[list[PdfBlock]]] = {}  # by title, since each variant counts its own
    for place, paper in enumerate(papers):
        own = sub_progress(progress, 0.5 * place / len(papers), 0.5 * (place + 1) / len(papers))
        pages_of.setdefault(paper.title, []).extend(
            _pages(PdfLayout(paper, _TEXT_AREA.size()).lay_out_sections(own))
        )
    pages = [(title, *each) for title, own_pages in pages_of.items() for each in enumerate(own_pages, 1)]
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    pdf = QPdfWriter(buffer)
    pdf.setCreator("Chalktree")
    pdf.setTitle(papers[0].title)
    pdf.setResolution(DPI)
    pdf.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    pdf.setPageMargins(QMarginsF())
    with QPainter(pdf) as painter:
        for place, (title, number, page) in enumerate(pages):
            progress(0.5 + 0.5 * place / len(pages))
            if place:
                pdf.newPage()
            _paint(painter, page)
            painter.setFont(pixel_font(10))
            painter.setPen(LIGHT.colour("muted"))
            painter.drawText(_FOOT, Qt.AlignmentFlag.AlignLeft, title)
            count = _("Page {page} of {pages}", page=number, pages=len(pages_of[title]))
            painter.drawText(_FOOT, Qt.AlignmentFlag.AlignRight, count)
    return bytes(buffer.data().data())


def _pages(sections: Sequence[Sequence[PdfBlock]]) -> list[list[PdfBlock]]:
    height = _TEXT_AREA.height()
    pages: list[list[PdfBlock]] = [[]]

    def room() -> float:
        return height - sum(strip.height for strip in pages[-1])

    for section in sections:
        if room() < min(sum(strip.height for strip in section), _MOST_LEFT_EMPTY * height):
            pages.append([])
        waiting: list[PdfBlock] = []
        for strip in section:
            waiting.append(strip)
            if strip.keep_with_next and strip is not section[-1]:
                continue
            if pages[-1] and room() < sum(each.height for each in waiting):
                pages.append([waiting[0].repeated_header] if waiting[0].repeated_header else [])
            pages[-1] += waiting
            waiting = []
    return pages


def _paint(painter: QPainter, page: Sequence[PdfBlock]) -> None:
    top = _TEXT_AREA.top()
    for strip in page:
        painter.save()
        painter.translate(_TEXT_AREA.left(), top)
        painter.setPen(LIGHT.colour("ink"))
        strip.paint(painter)
        painter.restore()
        top += strip.height
