"""The works that the APA text can cite. The list holds exactly those that it does."""

from collections.abc import Iterable
from typing import Literal

from clustersheet.document.text import Span, Text, say

_WORKS = {
    "arthur": (
        "Arthur & Vassilvitskii",
        2007,
        "Arthur, D., & Vassilvitskii, S. (2007). k-means++: The advantages of careful seeding. In "
        "*Proceedings of the Eighteenth Annual ACM-SIAM Symposium on Discrete Algorithms* (pp. "
        "1027–1035). Society for Industrial and Applied Mathematics.",
    ),
    "bolck": (
        "Bolck et al.",
        2004,
        "Bolck, A., Croon, M., & Hagenaars, J. (2004). Estimating latent structure models with "
        "categorical variables: One-step versus three-step estimators. *Political Analysis*, "
        "*12*(1), 3–27. https://doi.org/10.1093/pan/mph001",
    ),
    "calinski": (
        "Caliński & Harabasz",
        1974,
        "Caliński, T., & Harabasz, J. (1974). A dendrite method for cluster analysis. "
        "*Communications in Statistics*, *3*(1), 1–27. https://doi.org/10.1080/03610927408827101",
    ),
    "cramer": (
        "Cramér",
        1946,
        "Cramér, H. (1946). *Mathematical methods of statistics*. Princeton University Press.",
    ),
    "davies": (
        "Davies & Bouldin",
        1979,
        "Davies, D. L., & Bouldin, D. W. (1979). A cluster separation measure. *IEEE Transactions "
        "on Pattern Analysis and Machine Intelligence*, *PAMI-1*(2), 224–227. "
        "https://doi.org/10.1109/TPAMI.1979.4766909",
    ),
    "everitt": (
        "Everitt et al.",
        2011,
        "Everitt, B. S., Landau, S., Leese, M., & Stahl, D. (2011). *Cluster analysis* (5th ed.). "
        "Wiley. https://doi.org/10.1002/9780470977811",
    ),
    "games": (
        "Games & Howell",
        1976,
        "Games, P. A., & Howell, J. F. (1976). Pairwise multiple comparison procedures with "
        "unequal n’s and/or variances: A Monte Carlo study. *Journal of Educational Statistics*, "
        "*1*(2), 113–125. https://doi.org/10.3102/10769986001002113",
    ),
    "gower": (
        "Gower",
        1971,
        "Gower, J. C. (1971). A general coefficient of similarity and some of its properties. "
        "*Biometrics*, *27*(4), 857–871. https://doi.org/10.2307/2528823",
    ),
    "hennig": (
        "Hennig",
        2007,
        "Hennig, C. (2007). Cluster-wise assessment of cluster stability. *Computational "
        "Statistics & Data Analysis*, *52*(1), 258–271. https://doi.org/10.1016/j.csda.2006.11.025",
    ),
    "holm": (
        "Holm",
        1979,
        "Holm, S. (1979). A simple sequentially rejective multiple test procedure. *Scandinavian "
        "Journal of Statistics*, *6*(2), 65–70.",
    ),
    "hubert": (
        "Hubert & Arabie",
        1985,
        "Hubert, L., & Arabie, P. (1985). Comparing partitions. *Journal of Classification*, "
        "*2*(1), 193–218. https://doi.org/10.1007/BF01908075",
    ),
    "kaufman": (
        "Kaufman & Rousseeuw",
        1990,
        "Kaufman, L., & Rousseeuw, P. J. (1990). *Finding groups in data: An introduction to "
        "cluster analysis*. Wiley. https://doi.org/10.1002/9780470316801",
    ),
    "kish": ("Kish", 1965, "Kish, L. (1965). *Survey sampling*. Wiley."),
    "lloyd": (
        "Lloyd",
        1982,
        "Lloyd, S. P. (1982). Least squares quantization in PCM. *IEEE Transactions on "
        "Information Theory*, *28*(2), 129–137. https://doi.org/10.1109/TIT.1982.1056489",
    ),
    "lumley": (
        "Lumley",
        2004,
        "Lumley, T. (2004). Analysis of complex survey samples. *Journal of Statistical Software*, "
        "*9*(8), 1–19. https://doi.org/10.18637/jss.v009.i08",
    ),
    "mclachlan": (
        "McLachlan",
        1987,
        "McLachlan, G. J. (1987). On bootstrapping the likelihood ratio test statistic for the "
        "number of components in a normal mixture. *Applied Statistics*, *36*(3), 318–324. "
        "https://doi.org/10.2307/2347790",
    ),
    "rao": (
        "Rao & Scott",
        1984,
        "Rao, J. N. K., & Scott, A. J. (1984). On chi-squared tests for multiway contingency "
        "tables with cell proportions estimated from survey data. *The Annals of Statistics*, "
        "*12*(1), 46–60. https://doi.org/10.1214/aos/1176346391",
    ),
    "rousseeuw": (
        "Rousseeuw",
        1987,
        "Rousseeuw, P. J. (1987). Silhouettes: A graphical aid to the interpretation and "
        "validation of cluster analysis. *Journal of Computational and Applied Mathematics*, "
        "*20*, 53–65. https://doi.org/10.1016/0377-0427(87)90125-7",
    ),
    "schwarz": (
        "Schwarz",
        1978,
        "Schwarz, G. (1978). Estimating the dimension of a model. *The Annals of Statistics*, "
        "*6*(2), 461–464. https://doi.org/10.1214/aos/1176344136",
    ),
    "scrucca": (
        "Scrucca et al.",
        2016,
        "Scrucca, L., Fop, M., Murphy, T. B., & Raftery, A. E. (2016). mclust 5: Clustering, "
        "classification and density estimation using Gaussian finite mixture models. *The R "
        "Journal*, *8*(1), 289–317. https://doi.org/10.32614/RJ-2016-021",
    ),
    "sokal": (
        "Sokal & Rohlf",
        1962,
        "Sokal, R. R., & Rohlf, F. J. (1962). The comparison of dendrograms by objective methods. "
        "*Taxon*, *11*(2), 33–40. https://doi.org/10.2307/1217208",
    ),
    "steiger": (
        "Steiger",
        2004,
        "Steiger, J. H. (2004). Beyond the *F* test: Effect size confidence intervals and tests "
        "of close fit in the analysis of variance and contrast analysis. *Psychological Methods*, "
        "*9*(2), 164–182. https://doi.org/10.1037/1082-989X.9.2.164",
    ),
    "tibshirani": (
        "Tibshirani et al.",
        2001,
        "Tibshirani, R., Walther, G., & Hastie, T. (2001). Estimating the number of clusters in a "
        "data set via the gap statistic. *Journal of the Royal Statistical Society: Series B "
        "(Statistical Methodology)*, *63*(2), 411–423. https://doi.org/10.1111/1467-9868.00293",
    ),
    "vermunt": (
        "Vermunt",
        2010,
        "Vermunt, J. K. (2010). Latent class modeling with covariates: Two improved three-step "
        "approaches. *Political Analysis*, *18*(4), 450–469. https://doi.org/10.1093/pan/mpq025",
    ),
    "vermunt_magidson": (
        "Vermunt & Magidson",
        2016,
        "Vermunt, J. K., & Magidson, J. (2016). *Technical guide for Latent GOLD 5.1: Basic, "
        "advanced, and syntax*. Statistical Innovations.",
    ),
    "ward": (
        "Ward",
        1963,
        "Ward, J. H., Jr. (1963). Hierarchical grouping to optimize an objective function. "
        "*Journal of the American Statistical Association*, *58*(301), 236–244. "
        "https://doi.org/10.1080/01621459.1963.10500845",
    ),
    "welch": (
        "Welch",
        1951,
        "Welch, B. L. (1951). On the comparison of several mean values: An alternative approach. "
        "*Biometrika*, *38*(3–4), 330–336. https://doi.org/10.1093/biomet/38.3-4.330",
    ),
}


def cite(work: str, form: Literal["bracketed", "possessive", "bare"] = "bracketed") -> Text:
    """A citation, which puts its work on the reference list of any text that it becomes part of."""
    authors, year, _ = _WORKS[work]
    forms = {
        "bracketed": f"({authors}, {year})",
        "possessive": f"{authors.replace('&', 'and')}’s ({year})",
        "bare": f"{authors}, {year}",
    }
    return Text((Span(forms[form], work=work),))


def references_in(texts: Iterable[Text]) -> list[Text]:
    cited = {run.work for text in texts for run in text.runs if isinstance(run, Span) and run.work}
    return [say(_WORKS[work][2]) for work in sorted(cited)]
