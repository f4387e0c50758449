"""The work behind the formulas, remembered so that formulas on one range share it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any

from cachetools import LRUCache

from clustersheet.analysis.circularity import refuse_circular
from clustersheet.analysis.clustering import Clustering, cluster
from clustersheet.analysis.recipe import run_checks
from clustersheet.checks.choose_k import ks_to_compare
from clustersheet.errors import OptionError
from clustersheet.options import Options
from clustersheet.options.combinations import why_complete_only
from clustersheet.options.roles import USES, chosen_for
from clustersheet.prepare.sample import Sample, prepare
from clustersheet.reading.layout.finding import find_table
from clustersheet_excel.formulas.arguments import Block

MOST_CELLS, MOST_ENTRIES = 6_000_000, 96


def _weight(entry: tuple[int, Any]) -> int:
    """An entry's share of the cache, in which the largest range's sample, fit and text all fit."""
    return min(max(entry[0], MOST_CELLS // MOST_ENTRIES), MOST_CELLS // 3)


CACHE: LRUCache[Hashable, tuple[int, Any]] = LRUCache(MOST_CELLS, _weight)


def remembered[Kept](data: Block, key: Hashable, compute: Callable[[], Kept]) -> Kept:
    if (data.digest, key) not in CACHE:
        CACHE[data.digest, key] = (data.height * data.width, compute())
    kept: Kept = CACHE[data.digest, key][1]
    return kept


def _apart_from_k(options: Options) -> Options:
    return replace(options, k=None, k_range=Options.k_range)


def sample_of(data: Block, options: Options) -> Sample:
    """A range's sample. Unless the options name some, all columns without a role are clustered."""

    def compute() -> Sample:
        table = find_table(data.grid, options)
        others = (use for use in USES if use != "variables")
        taken = table.find_all(chosen_for(options, *others))
        rest = tuple(column.name for column in table.columns if column not in taken)
        is_named = set(options.variables).difference(dict(options.items))
        return prepare(table, options if is_named else replace(options, variables=rest))

    any_method = replace(_apart_from_k(options), method=Options.method)
    key = "sample", any_method, why_complete_only(options), options.family.models_categories
    return remembered(data, key, compute)


def clustering_of(data: Block, options: Options) -> Clustering:
    sample = sample_of(data, options)
    ks = ks_to_compare(options, sample.points)
    key = "clustering", _apart_from_k(options), ks
    return remembered(data, key, lambda: cluster(sample, ks, options))


def manuscript_of(data: Block, options: Options) -> str:
    from clustersheet.report.manuscript import write_manuscript

    if options.second_sheet:
        raise OptionError("A formula cannot read a second sample. Click Analyze for that.")

    def compute() -> str:
        refuse_circular(sample_of(data, options))
        return write_manuscript(run_checks(clustering_of(data, options), options, "a range")).text

    return remembered(data, ("manuscript", options), compute)
