"""What one topic adds to every outlet. The outlets only arrange these contributions."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from clustersheet.analysis import Results
from clustersheet.document.blocks import Block, Field, Figure, Matrix, Table
from clustersheet.document.text import Piece, Text


class Passage(Enum):
    """The places in the text to which a topic can add sentences."""

    WARNING = auto()  # stands before all else
    SCOPE = auto()  # the Summary's opening line
    HOW_CLUSTERED = auto()  # the Method section's three paragraphs
    HOW_CHECKED = auto()
    HOW_COMPARED = auto()
    CHOICE = auto()  # the Results section's
    SEPARATION = auto()
    PROFILES = auto()
    STABILITY = auto()
    FURTHER_RESULTS = auto()
    ONE_LINE = auto()


class Section(Enum):
    """The places on the sheets to which a topic can add blocks."""

    SUMMARY = auto()  # under the findings
    SEGMENTS = auto()
    CHOICE = auto()
    PROFILES = auto()
    PAIRS = auto()
    TREE = auto()
    LINKAGES = auto()
    BASELINES = auto()
    SEPARATION = auto()
    FURTHER_CHECKS = auto()
    MISSING_VALUES = auto()


type Answer = tuple[Piece, Piece, Piece]  # a question, its short answer, and the reason
NOT_TESTED = "Not tested"


class Caution(NamedTuple):
    """Something that did not stop the analysis, but that its reader should know."""

    kind: str
    message: str  # for the sheets and the JSON
    statement: Piece  # for the manuscript; empty only if it is advice that changed no finding


class Doubt(NamedTuple):
    """A reason to treat the clusters with caution."""

    kind: str
    brief: str  # for the headline; empty if the Summary gives it in an answer instead
    statement: Piece  # for the manuscript


class Abridged(NamedTuple):
    """A topic's sentences as the manuscript has them. The first must voice any doubt itself."""

    main: Piece | list[Text]
    supplement: Piece


class Exhibit[Shown: Table | Figure](NamedTuple):
    """A table or figure of the manuscript."""

    block: Shown
    clause: Piece = ""  # what the text says that it does, unless the topic refers to it itself


type Part[Kind] = Callable[[Results], Iterable[Kind]]


def _nothing(results: Results) -> tuple[()]:
    return ()


@dataclass(frozen=True, kw_only=True)
class Contribution:
    """A topic's parts. Each is a function, so that an outlet pays only for what it shows."""

    needs_clusters: bool = True  # whether all but its cautions are left out of a result with k = 1
    applies: Callable[[Results], object] = lambda results: True
    answers: Part[Answer] = _nothing
    cautions: Part[Caution] = _nothing
    doubts: Part[Doubt] = _nothing
    # Sentences join their passage's paragraph, and a list gives paragraphs of its own.
    text: Mapping[Passage, Callable[[Results], Piece | list[Text]]] = field(default_factory=dict)
    abridged: Mapping[Passage, Callable[[Results], Abridged]] = field(default_factory=dict)
    tables: Part[Exhibit[Table]] = _nothing
    figures: Mapping[Passage, Part[Exhibit[Figure]]] = field(default_factory=dict)
    sheets: Mapping[Section, Part[Block | Matrix]] = field(default_factory=dict)
    case_columns: Part[Field] = _nothing


def unless_strays(answer: Callable[[Results], Answer]) -> Part[Answer]:
    """An answer that rests on the silhouette, left out where a stray case could earn a Yes."""
    return lambda results: [] if results.stray_clusters else [answer(results)]


def has_variables(results: Results) -> bool:
    return not results.options.matrix


def is_sample(results: Results) -> bool:
    return not results.options.describe
