"""What the report says of latent profiles alone."""

from collections.abc import Iterator

from clustersheet.analysis import Results
from clustersheet.document.references import cite
from clustersheet.document.text import Text, counted, join, say
from clustersheet.methods.mixtures.by_likelihood import model_in
from clustersheet.methods.mixtures.latent_profiles import models_to_try
from clustersheet.report.families import latent
from clustersheet.report.families.latent_tables import MODEL_MEANINGS
from clustersheet.report.families.words import Words
from clustersheet.report.names import numbers_tried
from clustersheet.report.scripts.r import r_comment, r_filled
from clustersheet.report.scripts.r_functions import FULL_INFORMATION_EM
from clustersheet.report.scripts.remarks import decimals

FULL_INFORMATION = (
    "Models were fitted by full-information maximum likelihood, which assumes that values are "
    "missing at random; only the search among starts used imputed values."
)


def _procedure(results: Results) -> Text:
    n_starts, ks = results.method.n_starts, list(results.clustering.ks)
    return say(
        "We fitted latent profile models with {ks} {profiles} by maximum likelihood, assuming "
        "normal distributions with {models}, in {scrucca} notation. Each model with more than one "
        "profile was run from {starts}{kinds}. A fit counted as failed if in every start a "
        "variance collapsed (toward zero, or onto one or two values of a discrete variable) or the "
        "likelihood did not converge, if a profile was no case’s most probable, if there were too "
        "few cases for its parameters, or if it fit worse than a special case of itself.",
        ks=numbers_tried(ks),
        profiles="profile" + ("s" if ks != [1] else ""),
        models=join(
            [f"{MODEL_MEANINGS[each]} ({each})" for each in models_to_try(results.options)],
            ", or with ",
        ),
        scrucca=cite("scrucca", "possessive"),
        starts=counted(n_starts, "start"),
        kinds=", one from Ward’s tree and the rest random" if n_starts > 1 else ", Ward’s tree",
    )


def _in_r(results: Results) -> Iterator[str]:
    """The R lines. They make many starts, since Mclust()'s one often ends at a lower maximum."""
    mixture, n_starts = model_in(results.solution), results.method.n_starts
    n_dimensions = len(results.dataset.variables) - results.options.center_cases
    model = mixture.name if n_dimensions > 1 else mixture.name[0]
    yield from r_comment(
        "This fits the reported model only. R draws other random starts than clustersheet did, "
        "and accepts thinner profiles, so it can end at another solution. The log-likelihood in "
        f"clustersheet was {decimals(mixture.loglik, 2)}, and higher is better."
    )
    is_plain = results.setting.is_plain
    if results.options.center_cases:
        yield "x <- prcomp(x, rank. = ncol(x) - 1)$x  # centering leaves one dimension fewer"
    if not is_plain:
        yield from r_filled(results)
    whole = "x" if is_plain else "filled"
    yield "library(mclust)"
    yield "set.seed(1)"
    yield f"distinct <- unique({whole})"
    yield f"fits <- replicate({n_starts}, simplify = FALSE, {{"
    yield f"  seeds <- t(distinct[sample(nrow(distinct), {mixture.k}), , drop = FALSE])"
    yield f"  nearest <- apply({whole}, 1, function(case) which.min(colSums((seeds - case)^2)))"
    yield f"  me({whole}, '{model}', unmap(nearest), control = emControl(tol = 1e-13))"
    yield "})"
    yield "fit <- fits[[which.max(sapply(fits, function(each) each$loglik))]]"
    if not is_plain:
        yield from FULL_INFORMATION_EM
        flags = (str(each).upper() for each in (mixture.is_varying, not mixture.name.endswith("I")))
        yield f"fit <- carry_on(fit$z, {', '.join(flags)})"
    yield "cat('Log-likelihood:', round(fit$loglik, 2), '\\n')"
    yield "groups <- map(fit$z)"


WORDS = Words(
    noun="profile",
    name=lambda results: "latent profile analysis",
    procedure=_procedure,
    with_gaps=lambda results: FULL_INFORMATION,
    placing=latent.placing,
    k_rule=latent.BY_BIC,
    choice=latent.CONTRIBUTION,
    in_r=lambda results: [*_in_r(results)],
    in_spss=lambda results, names: None,
)
