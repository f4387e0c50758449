"""Text made of runs, so that symbols can be italic and numbers stay numbers until shown."""

import re
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from clustersheet.document.numbers import Number, count, p_value

_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_MINOR_WORDS = {"a", "an", "and", "as", "at", "by", "for", "in", "of", "on", "or", "the", "to"}


@dataclass(frozen=True)
class Span:
    text: str
    italic: bool = False
    bold: bool = False
    cluster: int | None = None  # shown in this cluster's color
    work: str = field(default="", compare=False)  # the key of the reference that it cites
    table: str = field(default="", compare=False)  # the title of a table, whose number it awaits
    is_ours: bool = field(default=False, compare=False)  # whether it is surely no user's text

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Text:
    runs: tuple[Span | Number, ...] = ()

    def __str__(self) -> str:
        return "".join(map(str, self.runs))

    def __bool__(self) -> bool:
        return bool(self.runs)

    def spans(self) -> list[Span]:
        """The runs as text, with neighbors of one style joined."""
        spans: list[Span] = []
        for run in self.runs:
            span = run if isinstance(run, Span) else Span(str(run))
            if spans and replace(spans[-1], text=span.text) == span:
                span = replace(span, text=spans.pop().text + span.text)
            spans.append(span)
        return [span for span in spans if span.text]


Piece = Text | Number | str


def as_text(piece: Piece) -> Text:
    if isinstance(piece, Text):
        return piece
    return Text((piece,) if isinstance(piece, Number) else (Span(piece),) if piece else ())


def say(template: str, **pieces: Piece) -> Text:
    """Fill a template's {fields}. Asterisks mark italics in the template, and only there.

    Users' text must come in through a field, where it is taken literally.
    """
    runs: list[Span | Number] = []
    italic = False
    for literal, name, _, _ in string.Formatter().parse(template):
        for place, part in enumerate(literal.split("*")):
            italic ^= place > 0
            if part:
                runs.append(Span(part, italic, is_ours=True))
        if name:
            runs += as_text(pieces[name]).runs
    return Text(tuple(runs))


def join(pieces: Iterable[Piece], separator: str = " ") -> Text:
    """The pieces that are not empty, in a row."""
    runs: list[Span | Number] = []
    for text in filter(None, map(as_text, pieces)):
        runs += [Span(separator), *text.runs] if runs else text.runs
    return Text(tuple(runs))


def series(pieces: Sequence[Piece]) -> Text:
    """A list with APA's serial comma: a, b, and c."""
    if len(pieces) < 3:
        return join(pieces, " and ")
    return join([join(pieces[:-1], ", "), pieces[-1]], ", and ")


def spelled(number: int) -> Piece:
    """A number as APA writes it: in words below 10."""
    return _WORDS[number] if number < len(_WORDS) else count(number)


def counted(number: int, noun: str, *, words: bool = True) -> Text:
    return join(
        [spelled(number) if words else count(number), noun if number == 1 else plural(noun)]
    )


def plural(noun: str) -> str:
    return noun + ("es" if noun.endswith("s") else "s")


def mention(label: str) -> str:
    """A label inside a sentence. One that is a sentence itself, like a survey item, is quoted."""
    return f"“{label}”" if len(label.split()) > 5 or re.search(r"[,;:?!]|\.( |$)", label) else label


def p_is(value: float) -> Text:
    p = p_value(value)
    return say("*p* {p}" if p.bound else "*p* = {p}", p=p)


def capitalized(text: str) -> str:
    """A label at the start of a cell or title. One with capitals of its own, like pH, is left."""
    first = text.split(" ", 1)[0]
    return text[:1].upper() + text[1:] if first.islower() and text[0].isascii() else text


def title_case(text: str) -> str:
    words = text.split(" ")
    return " ".join(
        word if place and word in _MINOR_WORDS | _UNITS else capitalized(word)
        for place, word in enumerate(words)
    )


# A capital would change what these mean.
_UNITS = {"mm", "cm", "m", "km", "mg", "g", "kg", "ml", "l", "ms", "s", "min", "h"}


def refer_to(title: str) -> Text:
    """A mention of the table with this title, which `with_table_numbers` completes."""
    return Text((Span("Table", table=title),))


def with_table_numbers(text: Text, titles: Sequence[str]) -> Text:
    def numbered(run: Span | Number) -> Span | Number:
        if isinstance(run, Span) and run.table:
            return Span(f"Table {titles.index(run.table) + 1}")
        return run

    return Text(tuple(map(numbered, text.runs)))
