"""The Python interface."""

import json
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from clustersheet.analysis import Results, run_recipe
from clustersheet.analysis.export import export, export_cases
from clustersheet.errors import check_suffix
from clustersheet.options import from_keywords
from clustersheet.reading.source import Source, open_source, with_second_sample
from clustersheet.render.saving import check_target, write_files
from clustersheet.report.families.words import in_own_words
from clustersheet.report.gathering import cautions
from clustersheet.report.manuscript import Manuscript, write_manuscript
from clustersheet.report.summary import headline
from clustersheet.runner import Progress
from clustersheet.stopping import interruptible, on_callers_thread

if TYPE_CHECKING:
    import pandas as pd


@interruptible
def analyze(
    data: str | os.PathLike[str] | pd.DataFrame,
    variables: Sequence[str] | str | None = None,
    *,
    second_sample: str | os.PathLike[str] | pd.DataFrame | None = None,
    progress: Progress | None = None,
    **options: object,
) -> Analysis:
    """Cluster the rows of a DataFrame or file, and check the clusters.

    The keywords are those in docs/options.md, and override a workbook's Setup sheet. The clusters
    are also sought in any `second_sample`. `progress` is called with a step's name, the jobs done
    and their number. Bad input raises a ClustersheetError that says how to mend it.
    """
    source = open_source(data, from_keywords({"variables": variables, **options}))
    source = with_second_sample(source, second_sample)
    index = None if isinstance(data, str | os.PathLike) else data.index
    second_file = Path(second_sample) if isinstance(second_sample, str | os.PathLike) else None
    results = run_recipe(source, on_callers_thread(progress) if progress else None)
    return Analysis(source, results, index, second_file)


def _frame(data: Any, **keywords: Any) -> pd.DataFrame:
    import pandas as pd  # slow to load, and the command line never needs it

    return pd.DataFrame(data, **keywords)


class Analysis:
    """A finished analysis. Its tables are pandas DataFrames, with clusters numbered from 1."""

    def __init__(
        self,
        source: Source,
        results: Results,
        index: pd.Index | None = None,
        second_file: Path | None = None,
    ) -> None:
        self.source, self.results, self._index = source, results, index
        # No output replaces one of these, or is more open than one.
        self._files = [each.absolute() for each in (source.path, second_file) if each]

    def __repr__(self) -> str:
        return f"<Analysis of {self.results.n:,} cases. {headline(self.results).text}>"

    @property
    def k(self) -> int:
        return self.results.k

    @cached_property
    @interruptible
    def text(self) -> str:
        """The APA method and results, plain."""
        return self._manuscript.text

    @property
    @interruptible
    def supplement(self) -> str:
        """The details that the text leaves out."""
        return "\n\n".join(map(str, self._manuscript.supplement))

    @cached_property
    def _manuscript(self) -> Manuscript:
        return write_manuscript(self.results)

    @property
    @interruptible
    def cautions(self) -> list[str]:
        return in_own_words(self.results)([each.message for each in cautions(self.results)])

    @property
    @interruptible
    def cases(self) -> pd.DataFrame:
        """A row for each of the source's, with a DataFrame's own index so that the two join."""
        columns = {key: each for key, each in export_cases(self.results).items() if each}
        z = {f"z_{name}": scores for name, scores in columns.pop("z", {}).items()}
        members = {f"cluster_of_{k}": each for k, each in columns.pop("membership", {}).items()}
        chances = enumerate(columns.pop("probabilities", ()), 1)
        probabilities = {f"probability_{number}": each for number, each in chances}
        scales = {f"scale_{name}": each for name, each in columns.pop("scales", {}).items()}
        frame = _frame(columns | scales | z | probabilities | members, index=self._index)
        types = dict.fromkeys(["cluster", "neighbor", "short_form", *members], "Int64") | {
            "outlier": "boolean"
        }
        return frame.astype({name: types[name] for name in frame if name in types})

    @property
    def clusters(self) -> pd.DataFrame:
        """Each cluster's name, code, size and average silhouette."""
        columns = ["cluster", "name", "code", "n", "silhouette"]
        frame = _frame(self._exported["clusters"], columns=columns).set_index("cluster")
        weights = self._exported["weights"]
        return frame.assign(share=weights["shares"]) if weights else frame

    @property
    def centers(self) -> pd.DataFrame:
        """Each cluster's `mean`, `sd` and mean `z` on each variable."""
        return _frame(
            {
                (measure, name): [each[measure][name] for each in self._exported["clusters"]]
                for measure in ("mean", "sd", "z")
                for name in self._exported["clusters"][0]["mean"]
            },
            index=self.clusters.index,
        )

    @property
    def k_table(self) -> pd.DataFrame:
        return _frame(self._exported["k_table"]).set_index("k")

    @property
    def baselines(self) -> pd.DataFrame:
        """A row for each baseline and k."""
        by_kind = self._exported["baselines"].items()
        return _frame([{"baseline": kind, **row} for kind, rows in by_kind for row in rows or ()])

    @property
    def outcomes(self) -> pd.DataFrame:
        """A row of tests for each outcome."""
        outcomes = self._exported["outcomes"]
        return _frame(list(outcomes.values()), index=list(outcomes))

    @property
    def schedule(self) -> pd.DataFrame:
        return _frame(self._exported["schedule"])

    @cached_property
    @interruptible
    def _exported(self) -> dict[str, Any]:
        return export(self.results)

    @interruptible
    def to_dict(self) -> dict[str, Any]:
        """Everything, as `clustersheet run --json` writes it."""
        pairs = zip(cautions(self.results), self.cautions, strict=True)
        notes = [{"kind": each.kind, "message": message} for each, message in pairs]
        return export(self.results) | {
            "cautions": notes,
            "text": self.text,
            "supplement": self.supplement,
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), allow_nan=False)

    @interruptible
    def to_excel(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write a copy of the source's workbook, or the template, with the result sheets."""
        from clustersheet.render.excel.workbook import results_workbook

        check_suffix(Path(path), self.source.output_suffix)
        self._write(Path(path), lambda: results_workbook(self.source, self.results), overwrite)

    @interruptible
    def to_word(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> None:
        """Write the manuscript section, with its tables, figures and references."""
        from clustersheet.render.word.paper import word_document

        check_suffix(Path(path), ".docx")
        self._write(Path(path), lambda: word_document(self.results), overwrite)

    def _write(self, target: Path, render: Callable[[], bytes], overwrite: bool) -> None:
        for read in (*self._files, None):
            check_target(target, read, overwrite=overwrite)
        write_files({target: render()}, sources=self._files, overwrite=overwrite)
