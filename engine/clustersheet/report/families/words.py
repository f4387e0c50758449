"""What the report must be told of each family. Nothing has a default, so none borrows words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pkgutil import resolve_name

from clustersheet.analysis import Results
from clustersheet.analysis.naming import short_labels
from clustersheet.document.rewording import POPULATION_WORDS, Rewording, words_for_clusters
from clustersheet.document.text import Piece
from clustersheet.reading.values.categories import Categories
from clustersheet.report.contribution import Contribution


@dataclass(frozen=True, kw_only=True)
class Words:
    noun: str  # what the report calls a cluster
    name: Callable[[Results], Piece]  # as in "formed by …"
    procedure: Callable[[Results], Piece]  # the Method section's account of the fitting
    with_gaps: Callable[[Results], Piece]  # and of how it takes cases that lack a value
    placing: Callable[[Results], str]  # as in "we assigned the second half's cases to …"
    k_rule: str  # how the number of clusters is chosen, for the record
    choice: Contribution  # all that the report says of that choice, and of the family's own results
    # The lines that find the clusters in another program; None if it cannot.
    in_r: Callable[[Results], list[str] | None]
    in_spss: Callable[[Results, list[str]], list[str] | None]  # given the variables' names


def words_for(results: Results) -> Words:
    words: Words = resolve_name(results.family.described_by)
    return words


def in_own_words(results: Results) -> Rewording:
    """What turns "cluster" into the family's own noun, and spares a population talk of samples."""
    dataset = results.dataset
    others = (*dataset.outcomes, *dataset.predictors)
    variables = (*dataset.inputs, *dataset.variables, *(item for o in others for item in o.items))

    def users_texts() -> Iterator[str]:
        yield from (results.source_name, dataset.table.grid.sheet or "")
        yield from (c.name for c in (*dataset.analyzed_columns, dataset.id_column) if c)
        yield from (name for _, name in results.options.names)
        yield from (level for order in results.options.levels for level in order.levels)
        labels = [each.label for each in results.features]
        yield from (*labels, *short_labels(labels), *(each.label for each in variables))
        for variable in variables:
            yield from (*variable.levels, *variable.no_and_yes, *dict(variable.coding))
        for other in others:
            yield other.label
            yield from other.values.levels if isinstance(other.values, Categories) else ()
        yield from map(dataset.case_id, range(len(dataset.read)) if dataset.id_column else ())

    words = words_for_clusters(words_for(results).noun)
    return Rewording(words | POPULATION_WORDS if results.options.describe else words, users_texts())
