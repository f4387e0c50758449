"""The report model: immutable blocks that hold unrounded numbers, for any renderer to draw."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from clustersheet.document.numbers import Number
from clustersheet.document.text import Piece, Text

Tone = Literal["good", "caution", "bad", "plain"]
Color = int | Literal["ink", "gray"]  # a cluster's number, or a color that belongs to none


@dataclass(frozen=True)
class Heading:
    text: Piece
    level: Literal[1, 2] = 2


@dataclass(frozen=True)
class Paragraph:
    text: Piece
    style: Literal["body", "aside"] = "body"


@dataclass(frozen=True)
class Notice:
    text: Piece
    tone: Tone


@dataclass(frozen=True)
class Column:
    heading: Piece
    spanner: Piece = ""  # a heading shared with the neighbors that have the same one
    holds: Literal["numbers", "words", "prose"] = "numbers"


@dataclass(frozen=True)
class Row:
    """A row with only its first cell heads a section."""

    cells: Sequence[Piece]
    cluster: int | None = None
    highlight: bool = False
    shades: Sequence[float] = ()  # from the second cell on: from −1 for low to 1 for high


@dataclass(frozen=True)
class Table:
    """The first column names the rows. A table with a number is set in APA style."""

    title: Piece
    columns: Sequence[Column]
    rows: Sequence[Row]
    note: Piece = ""
    number: int | None = None


@dataclass(frozen=True)
class Series:
    """A line or a set of marks, with None for a gap. Without `x`, it goes by category."""

    name: str
    y: Sequence[float | None]
    x: Sequence[float | None] | None = None
    color: Color = "ink"
    line: Literal["solid", "dashed", "dotted"] | None = None
    mark: Literal["point", "dot", "highlight", "bar", "column"] | None = None  # columns stand apart
    in_legend: bool = True
    captions: Sequence[str] = ()  # one under each point
    is_captioned_above: bool = False  # over each instead


@dataclass(frozen=True)
class Axis:
    title: str
    low: float | None = None
    high: float | None = None
    step: float | None = None
    numbers: Literal["general", "bounded", "percent", "none"] = "general"
    hangs: bool = False  # from the top


@dataclass(frozen=True)
class Chart:
    series: Sequence[Series]
    x: Axis
    y: Axis
    categories: Sequence[str] = ()
    row_labels: Sequence[str] = ()  # down the side, for y from their number down to 1


@dataclass(frozen=True)
class Figure:
    """One chart, or a grid of small ones that share a key."""

    title: str
    charts: Sequence[Chart]
    note: Piece
    key: Text | None = None
    number: int | None = None  # in a manuscript


@dataclass(frozen=True)
class Code:
    """A program to copy out. No line holds a tab or a line break."""

    title: str
    lines: Sequence[str]


@dataclass(frozen=True)
class Field:
    """A listing's column. Its numbers are all shown as `style` is."""

    heading: Piece
    values: Sequence[float | str | None]
    style: Number | None = None


@dataclass(frozen=True)
class Listing:
    """A sheet that is one long table to filter and sort."""

    name: str
    fields: Sequence[Field]
    n_frozen: int


@dataclass(frozen=True)
class Matrix:
    """A square table too wide to print. Its numbers are all shown as `style` is."""

    title: Piece
    labels: Sequence[str]
    values: Sequence[Sequence[float]]
    style: Number


Block = Heading | Paragraph | Notice | Table | Figure | Code


@dataclass(frozen=True)
class Page:
    """A sheet that is read from top to bottom."""

    name: str
    blocks: Sequence[Block]
    annex: Matrix | None = None  # below what is printed
    unprinted: Sequence[Block] = ()  # likewise. With these, the rest is fitted to one page


@dataclass(frozen=True)
class Report:
    sheets: Sequence[Page | Listing]
