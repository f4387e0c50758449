"""The Compare sheet: solutions side by side, and where each one's cases go in another."""

from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from clustersheet.analysis.comparing import Overlap, SideBySide, silhouette_in
from clustersheet.document.blocks import Block, Column, Heading, Notice, Page, Paragraph, Row, Table
from clustersheet.document.numbers import bounded, count
from clustersheet.document.text import Piece, join, say, series
from clustersheet.errors import listed
from clustersheet.report.contribution import NOT_TESTED
from clustersheet.storable import Json

COMPARISON_SHEET = "Compare"
PART = 0.2  # of a cluster's cases, from which another cluster counts as one of its parts
_VERDICTS = {True: "Yes", False: "No", None: NOT_TESTED}


def comparison_page(found: SideBySide) -> Page:
    blocks: list[Block] = [
        Heading("The solutions side by side", 1),
        _figures(found),
        _variables(found),
    ]
    blocks += [
        Notice(f"Left out: {title}. {why}", "caution") for title, why in found.left_out.items()
    ]
    return Page(COMPARISON_SHEET, [*blocks, *map(_crossing, found.overlaps)])


def _figures(found: SideBySide) -> Table:
    def line(name: Piece, show: Callable[[Any], Piece], read: Callable[[Json], object]) -> Row:
        values = (read(each.findings) for each in found.entries)
        return Row([name, *("" if each is None else show(each) for each in values)])

    def size(at: int, findings: Json) -> int | None:
        return next(iter(findings["sizes"][at:]), None)

    most = max(each.findings["k"] for each in found.entries)
    rows = [
        Row(
            [
                "Method",
                *("" if e.title == e.options.method else e.options.method for e in found.entries),
            ]
        ),
        line("Cases", count, itemgetter("n_used")),
        line("Weighted by", str, lambda f: f["weights"] and f["weights"]["column"]),
        line("Clusters", count, itemgetter("k")),
        *(line(f"Size of cluster {at + 1}", count, partial(size, at)) for at in range(most)),
        line("Average silhouette", bounded, silhouette_in),
        line(
            "Agreement between halves",
            bounded,
            lambda f: f["further_splits"] and f["further_splits"]["ari_median"],
        ),
        line(
            "Least stable cluster",
            bounded,
            lambda f: f["bootstrap"] and min(f["bootstrap"]["jaccard"]),
        ),
    ]
    if not all(each.options.describe for each in found.entries):
        rows.append(line("Evidence of groups", str, lambda f: _VERDICTS[f["verdict"]["clusters"]]))
    outcomes = dict.fromkeys(
        (name, each["type"])
        for entry in found.entries
        for name, each in entry.findings["outcomes"].items()
    )
    for name, kind in outcomes:
        heading = say("{name}: η²" if kind == "numeric" else "{name}: Cramér’s *V*", name=name)
        rows.append(
            line(
                heading,
                bounded,
                partial(_effect, name, "eta2" if kind == "numeric" else "cramers_v"),
            )
        )
    note = (
        "Higher is better. Agreement is the median adjusted Rand index, and stability the mean "
        "bootstrap Jaccard similarity. Effects on outcomes are those of the assigned cases, and "
        "tend to rise with the number of clusters. Silhouettes compare only on the same variables "
        "and distance."
    )
    rows = [row for row in rows if any(cell != "" for cell in row.cells[1:])]
    return Table(
        "", [Column("Solution"), *(Column(each.title) for each in found.entries)], rows, note
    )


def _effect(name: str, key: str, findings: Json) -> object:
    return findings["outcomes"].get(name, {}).get(key)


def _variables(found: SideBySide) -> Paragraph:
    titles: dict[tuple[str, ...], list[str]] = {}
    for each in found.entries:
        names = ["a square table"] if each.options.matrix else sorted(each.findings["variables"])
        titles.setdefault(tuple(names), []).append(each.title)
    sentences = (
        f"{'All' if len(titles) == 1 else listed(own, 30)}: clustered on {listed(variables, 20)}."
        for variables, own in titles.items()
    )
    return Paragraph(" ".join(sentences), "aside")


def _crossing(overlap: Overlap) -> Table:
    first, second, counts = overlap.first, overlap.second, overlap.counts
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    rows = [
        Row([f"{each['cluster']}. {each['name']}", *map(count, line)], shades=own.tolist())
        for each, line, own in zip(first.findings["clusters"], counts.tolist(), shares, strict=True)
    ]
    columns = [
        Column(first.title),
        *(Column(str(at + 1), f"Cluster of {second.title}") for at in range(counts.shape[1])),
    ]
    splits = [
        say("Cluster {old} split into {new}.", old=count(number), new=series([*map(count, parts)]))
        for number, own in enumerate(shares, 1)
        if len(parts := (np.flatnonzero(own >= PART) + 1).tolist()) > 1
    ]
    agreement = say(
        "The adjusted Rand index is {ari}, on the {n} cases that both have.",
        ari=bounded(overlap.ari),
        n=count(int(counts.sum())),
    )
    return Table(f"From {first.title} to {second.title}", columns, rows, join([*splits, agreement]))
