"""What the methods that fit probability models share."""

from collections.abc import Iterable, Sequence

from clustersheet.methods.interface import Fit, Method, Solution
from clustersheet.methods.mixtures.likelihood_ratio import against_one_fewer
from clustersheet.methods.models import FAILURES, Failure, FittedModel, LikelihoodRatio
from clustersheet.methods.placing import Placer
from clustersheet.prepare.points import Points
from clustersheet.runner import Runner

SAME_BIC = 1e-4  # two names for one model, as EEI and VVI are with one profile, differ by less


class ByLikelihood(Method):
    def placer(self, points: Points, solution: Solution) -> Placer:
        return model_in(solution).placer

    def likelihood_ratios(
        self, points: Points, fit: Fit, k: int, runner: Runner
    ) -> dict[int, LikelihoodRatio]:
        return against_one_fewer(points, fit, k, self.options.resamples, runner)


def best_by_bic(attempts: Sequence[FittedModel | Failure], points: Points) -> Fit:
    """For each k the model with the lowest BIC, and of those the k with the lowest."""
    sound = [attempt for attempt in attempts if isinstance(attempt, FittedModel)]
    best = [_lowest_bic(m for m in sound if m.k == k) for k in sorted({m.k for m in sound})]
    solutions = {
        each.k: Solution(each.placer.place(points.values), n_reaching=each.n_reaching, model=each)
        for each in best
    }
    return Fit(solutions, None, _lowest_bic(best).k if best else None, tuple(attempts))


def why_all_failed(fit: Fit, ks: Sequence[int], plural: str) -> str:
    """A sentence on the failures with these numbers of clusters, which are called `plural`."""
    reasons = {e.reason for e in fit.attempts if isinstance(e, Failure) and e.k in ks}
    numbers = f"{ks[0]} to {ks[-1]}" if len(ks) > 1 else ks[0]
    because = " or ".join(FAILURES[reason] for reason in sorted(reasons))
    return f"No model with {numbers} {plural} could be fitted, because {because}."


def model_in(solution: Solution) -> FittedModel:
    if solution.model is None:
        raise ValueError("This solution has no model.")
    return solution.model


def _lowest_bic(models: Iterable[FittedModel]) -> FittedModel:
    """The first, which is the simplest, of any that tie."""
    models = list(models)
    lowest = min(model.bic for model in models)
    return next(model for model in models if model.bic <= lowest + SAME_BIC)
