"""The manuscript as a Word document. Tables and figures follow the references, a page each."""

import io
from copy import deepcopy

from docx.enum.section import WD_ORIENTATION
from docx.shared import Inches

from clustersheet.analysis import Results
from clustersheet.document.blocks import Figure, Table
from clustersheet.document.text import Piece, join, say
from clustersheet.render.pictures import drawing
from clustersheet.render.word import word_tables
from clustersheet.render.word.word_parts import TWIPS_PER_INCH, WordElement, element, paragraph
from clustersheet.render.word.word_styles import blank_document
from clustersheet.report.families.words import in_own_words
from clustersheet.report.manuscript import write_manuscript

# Inches: US Letter within APA's margins, and what a figure leaves for its title and note.
MARGIN, SHORT_SIDE, LONG_SIDE = 1, 6.5, 9
AROUND_A_PICTURE = 2.1


def word_document(results: Results) -> bytes:
    manuscript, writer = (
        write_manuscript(results, illustrated=True),
        _Writer(in_own_words(results)("Cluster Analysis")),
    )
    if manuscript.warning:
        writer.add(paragraph(manuscript.warning, "BodyText", bold=True))
    for heading, paragraphs in ("Method", manuscript.method), ("Results", manuscript.results):
        writer.add(paragraph(heading, "Heading1"))
        writer.add(*(paragraph(text, "BodyText") for text in paragraphs))
    writer.start_page("References", "Heading1")
    writer.add(*(paragraph(entry, "Bibliography") for entry in manuscript.references))
    for table in manuscript.tables:
        writer.add_table(table)
    for figure in manuscript.figures:
        writer.add_figure(figure)
    if manuscript.supplement:
        writer.start_page("Supplement", "Heading1")
        writer.add(*(paragraph(text, "BodyText") for text in manuscript.supplement))
    stream = io.BytesIO()
    writer.document.save(stream)
    return stream.getvalue()


class _Writer:
    def __init__(self, title: str) -> None:
        self.document = blank_document(title)
        self._section = self.document.sections[0]  # always the last, as others are put before it
        self._settings = self.document.element.body.sectPr
        self._turn(landscape=False)

    def add(self, *elements: WordElement) -> None:
        for each in elements:
            self._settings.addprevious(each)

    def _turn(self, *, landscape: bool) -> None:
        section = self._section
        self._is_landscape = landscape
        self._width, self._height = (SHORT_SIDE, LONG_SIDE)[:: -1 if landscape else 1]
        section.orientation = WD_ORIENTATION.LANDSCAPE if landscape else WD_ORIENTATION.PORTRAIT
        section.page_width = Inches(self._width + 2 * MARGIN)
        section.page_height = Inches(self._height + 2 * MARGIN)
        section.left_margin = section.right_margin = Inches(MARGIN)
        section.top_margin = section.bottom_margin = Inches(MARGIN)
        section.header_distance = Inches(MARGIN / 2)

    def start_page(self, heading: Piece, style: str, *, landscape: bool = False) -> None:
        if landscape == self._is_landscape:
            self.add(paragraph(heading, style, element("pageBreakBefore")))
            return
        # The last paragraph ends the section, since an empty one could spill onto a blank page.
        self._settings.getprevious().pPr.append(deepcopy(self._settings))
        self._turn(landscape=landscape)
        self.add(paragraph(heading, style))

    def _add_note(self, note: Piece) -> None:
        self.add(paragraph(join([say("*Note.*"), note]) if note else "", "Note"))

    def add_table(self, table: Table) -> None:
        landscape = not word_tables.fits(table, int(SHORT_SIDE * TWIPS_PER_INCH))
        self.start_page(f"Table {table.number}", "Caption", landscape=landscape)
        self.add(paragraph(table.title, "CaptionTitle"))
        width = int(self._width * TWIPS_PER_INCH)
        for place, panel in enumerate(word_tables.word_panels(table, width)):
            if place:
                self.start_page(f"Table {table.number} (continued)", "Caption", landscape=landscape)
            self.add(word_tables.word_table(panel, width))
        self._add_note(table.note)

    def add_figure(self, figure: Figure) -> None:
        (chart,) = figure.charts
        self.start_page(f"Figure {figure.number}", "Caption", landscape=drawing.is_wide(chart))
        self.add(paragraph(figure.title, "CaptionTitle"))
        picture = drawing.draw(chart, self._width, self._height - AROUND_A_PICTURE)
        inline = self.document.part.new_pic_inline(io.BytesIO(picture.png), Inches(picture.width))
        inline.docPr.set("name", f"Figure {figure.number}")
        inline.docPr.set("descr", f"{figure.title}. {picture.description}")
        holder = paragraph("", "Picture")
        holder.append(element("r", element("drawing", inline)))
        self.add(holder)
        self._add_note(join([figure.note, picture.key]))
