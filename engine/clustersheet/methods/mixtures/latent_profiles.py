"""Latent profile analysis as a method: for each k, the model with the lowest BIC."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from clustersheet.arrays import Floats
from clustersheet.errors import listed
from clustersheet.methods.interface import Fit, Method, Solution
from clustersheet.methods.mixtures.by_likelihood import (
    ByLikelihood,
    best_by_bic,
    model_in,
    why_all_failed,
)
from clustersheet.methods.mixtures.mixture import Mixture, fit_mixtures, without_inferior
from clustersheet.options import Options
from clustersheet.options.declaration import LPA_MODELS
from clustersheet.prepare.points import Points
from clustersheet.prepare.sample import Sample
from clustersheet.stats.moments import covariances


def models_to_try(options: Options) -> tuple[str, ...]:
    """Centered scores add up to zero, so no model of theirs can leave them uncorrelated."""
    possible = LPA_MODELS[2:] if options.center_cases else LPA_MODELS
    return possible if options.lpa_model == "auto" else (options.lpa_model,)


class LatentProfiles(ByLikelihood):
    def fit(self, points: Points, ks: Sequence[int], random: np.random.Generator) -> Fit:
        seed, inside, flat = int(random.integers(2**63)), points, None
        if self.options.center_cases:  # which leaves the cases on a flat, with one dimension fewer
            origin = np.average(points.values, axis=0, weights=points.mass)
            flat = origin, np.linalg.eigh(covariances(points.values, points.mass))[1][:, 1:].T
            inside = replace(points, values=(points.values - origin) @ flat[1].T)
        fits = [
            replace(attempt, flat=flat) if isinstance(attempt, Mixture) else attempt
            for model in models_to_try(self.options)
            for attempt in fit_mixtures(inside, model, ks, seed, self.n_starts).values()
        ]
        return best_by_bic(without_inferior(fits), points)

    def held_at(self, solution: Solution) -> Method:
        return replace(self, options=replace(self.options, lpa_model=model_in(solution).name))

    def objection_to(self, sample: Sample, ks: Sequence[int]) -> str | None:
        columns = [
            f"{variable.column} ({variable.column.letter})"
            for variable, values in zip(sample.dataset.variables, sample.raw.T, strict=True)
            if _is_two_valued(values[~np.isnan(values)])
        ]
        if not columns:
            return None
        return (
            f"There are only two values in {listed(columns)}, or hardly any between them. Latent "
            "profiles assume normal variables, and would only sort the cases by those values. "
            "Leave such columns out, or use the method lca, "
            "which is made for them."
        )

    def why_none(self, fit: Fit, ks: Sequence[int]) -> str:
        simpler = (
            ""
            if "EEI" in models_to_try(self.options) or self.options.center_cases
            else ", the model EEI"
        )
        return (
            f"{why_all_failed(fit, ks, 'profiles')} Try fewer profiles{simpler}, or variables "
            "with more possible values."
        )


def _is_two_valued(values: Floats) -> bool:
    return bool(np.isin(values, (values.min(), values.max())).mean() >= 0.95)
