"""The results as plain data, under the names that scripts rely on."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, fields

import numpy as np

from clustersheet.analysis import diagnostics, linkage_findings
from clustersheet.analysis.class_findings import items
from clustersheet.analysis.clustering import Clustering, Profile, estimates
from clustersheet.analysis.comparing import Entry, Overlap, SideBySide
from clustersheet.analysis.export_tests import export_membership, export_outcome, finite
from clustersheet.analysis.export_verdict import export_evidence
from clustersheet.analysis.results import Cluster, Results
from clustersheet.analysis.schedule import schedule
from clustersheet.checks.baselines import Baseline
from clustersheet.checks.choose_k import Candidate
from clustersheet.methods.models import Failure, FittedModel
from clustersheet.options.families import FAMILIES
from clustersheet.reading.grid import cell_text
from clustersheet.stats.agreement import Agreement
from clustersheet.storable import Json
from clustersheet.version import VERSION


def export(results: Results) -> Json:
    """All the results. Numbers are unrounded, and whatever is undefined or skipped is None."""
    by_case = {"cases": export_cases(results), "schedule": schedule(results.clustering)}
    compared = methods_compared(results)
    return export_findings(results) | by_case | {"compare": compared and compared.to_dict()}


def methods_compared(results: Results) -> SideBySide | None:
    """The reported method beside the others, each of which is crossed with it."""
    if not results.rivals:
        return None
    found = [results, *(each for each in results.rivals.values() if isinstance(each, Results))]
    own, *others = (
        Entry(
            each.options.method,
            each.options,
            export_findings(each),
            each.dataset,
            each.cases.labels,
        )
        for each in found
    )
    overlaps = [*filter(None, (Overlap.of(own, each) for each in others))]
    left_out = {method: why for method, why in results.rivals.items() if isinstance(why, str)}
    return SideBySide([own, *others], overlaps, left_out)


def export_findings(results: Results) -> Json:
    names, dataset = [feature.name for feature in results.features], results.dataset
    n_starts = results.n_starts
    # These describe the assigned cases. A model's estimates stand under its method's name.
    assigned: Sequence[Cluster | Profile] = results.clusters
    if results.solution.model:
        assigned = results.clustering.describe(results.cases.labels, results.k)
    return {
        "n_used": results.n,
        "n_dropped": results.dataset.n_dropped,
        "variables": [variable.name for variable in dataset.variables],
        "k": results.k,
        "sizes": [cluster.size for cluster in results.clusters],
        "clusters": [
            {
                "cluster": cluster.number,
                "name": cluster.name,
                "code": cluster.code,
                "n": cluster.size,
                "silhouette": finite(cluster.silhouette),
                "mean": {name: finite(s.mean) for name, s in zip(names, own.scores, strict=True)},
                "sd": {name: finite(s.sd) for name, s in zip(names, own.scores, strict=True)},
                "median": {names[at]: finite(each) for at, each in cluster.medians.items()},
                "z": dict(zip(names, map(finite, own.z.tolist()), strict=True)),
            }
            for cluster, own in zip(results.clusters, assigned, strict=True)
        ],
        "weights": dataset.weights
        and {
            "column": dataset.weights.column.name,
            "kind": dataset.weights.kind,
            "effective_n": results.effective_n,
            "shares": [cluster.share for cluster in results.clusters],
        },
        "incomplete": {
            "rule": "keep" if dataset.min_answered < 1 else "drop",
            "n_kept": int((dataset.gaps_per_case > 0).sum()),
            "n_cells_missing": int(dataset.gaps_per_case.sum()),
            "complete_only": results.complete_only and asdict(results.complete_only),
        },
        "k_table": k_table(results.clustering),
        "largest_jump": results.jump and asdict(results.jump),
        "baselines": {
            kind: _baseline(results.baselines[kind]) if kind in results.baselines else None
            for kind in ("shuffled", "normal", "unimodal")
        },
        "subsample": results.subsample
        and {
            "n": results.subsample.points.n_cases,
            "silhouettes": {
                str(k): finite(row.silhouette) for k, row in results.checked.candidates.items()
            },
        },
        "n_fitted": results.n if results.fit.sample is None else len(results.fit.sample),
        "criteria": _criteria(results),
        **_stability(results),
        "assumptions": _assumptions(results),
        "outcomes": {each.variable.name: export_outcome(each) for each in results.outcomes},
        **export_membership(results.membership),
        "starts": {"n": n_starts, "n_reaching": results.solution.n_reaching} if n_starts else None,
        "medoids": [
            {
                "row": dataset.table.grid.row_number(dataset.table.rows[case]),
                "id": dataset.case_id(case) or None,
            }
            for case in results.medoid_cases
        ]
        or None,
        **{
            name: _model_findings(results) if name == results.options.method else None
            for name, family in FAMILIES.items()
            if family.is_model
        },
        "short_form": (form := results.short_form)
        and {
            "variables": [each.variable.name for each in form.questions],
            "accuracy": finite(form.accuracy),
            "by_cluster": [*map(finite, form.by_cluster)],
            "by_length": [*map(finite, form.by_length)],
            "n": form.n,
        },
        "linkages": _linkages(results),
        "verdict": {"clusters": results.verdict},
        "evidence": export_evidence(results),
        "fingerprint": results.fingerprint,
        "version": VERSION,
    }


def export_cases(results: Results) -> Json:
    """An entry for each data row, so that results stay beside their own rows."""
    cases, dataset = results.cases, results.dataset
    by_row, probabilities = dataset.by_row, results.probabilities
    boot, far, outliers = results.bootstrap, results.sample.mahalanobis, by_row(results.is_flagged)
    for case in dataset.outliers:
        outliers[case] = True
    ids = dataset.id_column and [cell_text(cell) for cell in dataset.table.cells(dataset.id_column)]
    return {
        "row": [*map(dataset.table.grid.row_number, dataset.table.rows)],
        "id": ids,
        "cluster": by_row(cases.labels + 1),
        "silhouette": by_row(cases.silhouettes),
        "neighbor": by_row(cases.neighbors + 1) if results.k > 1 else [None] * len(dataset.values),
        "stability": by_row(boot.stays[cases.points]) if boot else None,
        "mahalanobis": by_row(far.squares[cases.points]) if far else None,
        "outlier": outliers if far else None,
        "membership": {str(k): by_row(results.clustering.labels(k) + 1) for k in results.ks},
        "probabilities": None if probabilities is None else [*map(by_row, probabilities.T)],
        "short_form": (form := results.short_form)
        and [each and int(each) for each in by_row(form.place(dataset.rows))],
        "scales": {
            b.scale.name: by_row(b.scale.scores(b.read[dataset.rows])) for b in dataset.batteries
        },
        "z": {
            each.name: by_row(z)
            for each, z in zip(dataset.variables, cases.z.T, strict=True)
            if not dataset.is_matrix
        },
    }


def k_table(clustering: Clustering) -> list[Json]:
    """A row for every k that was tried. One whose models all failed has only its k."""
    rows = []
    for k in clustering.ks:
        found, solution = clustering.comparison.candidates.get(k), clustering.fit.solutions.get(k)
        row = {each.name: found and finite(getattr(found, each.name)) for each in fields(Candidate)}
        if clustering.fit.attempts:
            fit = _fit_indices(solution.model) if solution and solution.model else {}
            row |= {key: fit.get(key) for key in ("model", "loglik", "bic", "entropy")}
        rows.append(row | {"k": k})
    return rows


def _fit_indices(model: FittedModel) -> Json:
    keys = (
        "loglik",
        "n_parameters",
        "aic",
        "bic",
        "sabic",
        "entropy",
        "smallest_n",
        "n_starts",
        "n_reaching",
    )
    return {"model": model.name, "k": model.k} | {key: finite(getattr(model, key)) for key in keys}


def _model_findings(results: Results) -> Json | None:
    chosen = results.solution.model
    if chosen is None:
        return None
    numbers = {each.name: at for at, each in enumerate(results.features) if not each.is_share}
    means, sds = estimates(results.sample, chosen)
    return {
        "model": chosen.name,
        "fits": [
            {"model": each.name, "k": each.k, "failed": each.reason}
            if isinstance(each, Failure)
            else _fit_indices(each) | {"failed": None}
            for each in results.fit.attempts
        ],
        "blrt": [
            {"k": k, **asdict(test), "p": finite(test.p), "at_floor": test.at_floor}
            for k, test in results.likelihood_ratios.items()
        ],
        "proportions": chosen.proportions.tolist(),
        "means": {name: [*map(finite, means[:, at].tolist())] for name, at in numbers.items()},
        "sds": {name: [*map(finite, sds[:, at].tolist())] for name, at in numbers.items()},
        "z": {
            name: [finite(float(c.z[at])) for c in results.clusters] for name, at in numbers.items()
        },
        "average_probabilities": results.average_probabilities.tolist(),
        **(_item_findings(results) if results.family.models_categories else {}),
    }


def _item_findings(results: Results) -> Json:
    found, variables = items(results), results.dataset.variables
    return {
        "item_probabilities": {
            each.variable.name: dict(zip(each.answers, each.probabilities.T.tolist(), strict=True))
            for each in found
        },
        "boundary": {
            each.variable.name: (np.flatnonzero(each.is_zero.any(axis=1)) + 1).tolist()
            for each in found
            if each.is_zero.any()
        },
        "bivariate_residuals": [
            {
                "variables": sorted(variables[at].name for at in each.places),
                "value": each.value,
                "flagged": each.is_flagged,
            }
            for each in results.residuals
        ],
    }


def _linkages(results: Results) -> Json | None:
    return {
        name: {
            "k": each.results.k,
            "sizes": [cluster.size for cluster in each.results.clusters],
            "silhouette": each.results.chosen.silhouette,
            "best_k": each.results.comparison.best_k,
            "cophenetic": finite(each.cophenetic),
            "outlier_clusters": linkage_findings.stray_clusters(each.results),
            "chaining": linkage_findings.is_chained(results, name),
            "agreement": {
                other: {
                    "share": (found := linkage_findings.agreement(each, rival)).share,
                    "ari": found.ari,
                }
                for other, rival in results.linkages.items()
                if other != name
            },
        }
        for name, each in results.linkages.items()
    } or None


def _baseline(baseline: Baseline) -> list[Json]:
    return [
        {
            "k": k,
            "median": finite(width.median),
            "max": finite(width.max),
            "share_between_median": finite(baseline.share_between[k].median),
            "share_between_max": finite(baseline.share_between[k].max),
            "n_sets": baseline.n_scored[k],
            "n_failed": len(baseline.best_by_set) - baseline.n_scored[k],
        }
        for k, width in baseline.silhouette.items()
    ]


def _agreement(found: Agreement) -> Json:
    return {key: finite(value) for key, value in asdict(found).items()}


def _spread(name: str, values: Iterable[float]) -> Json:
    ends = np.quantile(list(values), [0.5, 0, 1]).tolist()
    return {f"{name}_{key}": end for key, end in zip(("median", "min", "max"), ends, strict=True)}


def _stability(results: Results) -> Json:
    replication, boot, ties, second = (
        results.replication,
        results.bootstrap,
        results.tie_breaks,
        results.second,
    )
    return {
        "split_half": replication.split and _agreement(replication.split),
        "further_splits": {
            "n": replication.n_splits,
            "n_failed": replication.n_failed,
            **_spread("ari", replication.measure("ari")),
            **_spread("kappa", replication.measure("kappa")),
            **_spread("agreement", replication.measure("share")),
        }
        if replication.further
        else None,
        "bootstrap": boot
        and {
            "n": len(boot.jaccards),
            "n_failed": boot.n_failed,
            "jaccard": boot.means.tolist(),
            "dissolved": boot.n_dissolved.tolist(),
        },
        "tie_breaks": {
            "n": len(ties),
            "n_same": sum(each.same == each.n for each in ties),
            **_spread("ari", (each.ari for each in ties)),
        }
        if ties
        else None,
        "second_sample": second
        and _agreement(second.agreement)
        | {"n_dropped": second.n_dropped, "sizes": second.sizes.tolist()},
    }


def _criteria(results: Results) -> Json:
    criteria = results.criteria
    return {
        "by_k": [
            {
                "k": k,
                "calinski_harabasz": criteria.calinski_harabasz.get(k),
                "davies_bouldin": criteria.davies_bouldin.get(k),
                "gap": criteria.gaps[k].value if k in criteria.gaps else None,
                "gap_se": criteria.gaps[k].se if k in criteria.gaps else None,
            }
            for k in sorted({*criteria.gaps, *results.ks})
        ],
        "favored": results.favored_ks,
    }


def _assumptions(results: Results) -> Json:
    names = [variable.name for variable in results.dataset.variables]
    shares, spreads = diagnostics.distance_shares(results), diagnostics.cluster_spreads(results)
    rerun = results.without_outliers
    return {
        "near_duplicates": [sorted(pair[:2]) for pair in diagnostics.near_duplicates(results)],
        "alphas": {
            name: finite(each.alpha) for name, each in diagnostics.reliabilities(results).items()
        },
        "distance_shares": None
        if shares is None
        else dict(zip(names, shares.tolist(), strict=True)),
        "spreads": None if spreads is None else spreads.tolist(),
        "n_negative": [cluster.n_negative for cluster in results.clusters],
        "n_outliers": results.dataset.n_outliers or int(results.is_flagged.sum()),
        "without_outliers": rerun
        and _agreement(rerun.agreement)
        | {
            "largest_shift": rerun.largest_shift,
            "k": rerun.chosen_k,
            "profiles_change": diagnostics.profiles_change(results),
        },
    }
