"""New cases with their clusters."""

from dataclasses import replace

import numpy as np

from clustersheet.analysis.classifier import UNPLACED
from clustersheet.document.blocks import Block, Column, Field, Listing, Paragraph, Row, Table
from clustersheet.document.numbers import bounded, count, percent
from clustersheet.errors import listed, quoted
from clustersheet.report.names import WHOLE
from clustersheet.saved.scoring import Scored

SHEET = "Scored"
FAR, INCOMPLETE, NO_DIRECTION = "Far from every cluster", "Incomplete", "No distance is defined"
UNUSABLE = "A value is too low for its transform, or is in none of the categories"
LEFT_OUT = "Hidden, filtered out or not chosen"


def scored_listing(scored: Scored) -> Listing:
    """A line for each row of the source, its empty ones too, so that columns line up with it."""
    table, found = scored.table, scored.placement
    numbers = scored.by_row(found.labels + 1)
    ids = [Field(scored.id_column.name, table.labels(scored.id_column))] if scored.id_column else []
    fields = [
        *ids,
        Field("Cluster", numbers, WHOLE),
        Field("Cluster name", [scored.scorer.names[int(n) - 1] if n else None for n in numbers]),
    ]
    if found.probabilities is not None:
        fields.append(Field("Probability", scored.by_row(found.probabilities), bounded(0)))
    notes: dict[int, str | None] = dict.fromkeys(table.unused, LEFT_OUT)
    notes |= {row: _note(scored, case) for case, row in enumerate(table.rows)}
    rows = range(min(notes), max(notes) + 1)
    spread = [
        replace(each, values=[*map(dict(zip(table.rows, each.values, strict=True)).get, rows)])
        for each in fields
    ]
    spread.append(Field("Note", [*map(notes.get, rows)]))
    return Listing(SHEET, [Field("Row", [row + 1 for row in rows], WHOLE), *spread], 1 + len(ids))


def _note(scored: Scored, case: int) -> str | None:
    found = scored.placement
    if found.labels[case] != UNPLACED:
        return FAR if found.is_far is not None and found.is_far[case] else None
    classifier = scored.scorer.classifier
    if np.isinf(classifier.scaled(scored.read[case : case + 1])).any():
        return UNUSABLE
    gaps = [scored.scorer.headers[at] for at in np.flatnonzero(np.isnan(scored.read[case]))]
    return f"{INCOMPLETE}: {listed(gaps, 3)}" if gaps else NO_DIRECTION


def scored_sentence(scored: Scored) -> str:
    found = scored.placement
    n_placed = int((found.labels != UNPLACED).sum())
    text = (
        f"Placed {n_placed:,} of {len(found.labels):,} rows, by the results on "
        f"{quoted(scored.scorer.sheet)}."
    )
    n_far = 0 if found.is_far is None else int(found.is_far.sum())
    counts = {FAR: n_far, LEFT_OUT: len(scored.table.unused)}
    return " ".join([text, *(f"{what}: {n:,}." for what, n in counts.items() if n)])


def scored_summary(scored: Scored) -> list[Block]:
    labels, names = scored.placement.labels, scored.scorer.names
    sizes = np.bincount(labels[labels != UNPLACED], minlength=len(names))
    rows = [
        Row([f"{at + 1}. {name}", count(sizes[at]), percent(sizes[at] / max(sizes.sum(), 1))])
        for at, name in enumerate(names)
    ]
    table = Table("", [*map(Column, ("Cluster", "Cases", "Share"))], rows)
    return [Paragraph(scored_sentence(scored)), table]
