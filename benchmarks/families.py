"""Simulated data for calibrating the verdict. A family takes a generator, n, p and r.

There are n cases and p variables, and r is the correlation before the variables are reshaped.
"""

import numpy as np
from scipy import special, stats

from clustersheet_templates import motivation


def normal(random, n, p, r):
    return r**0.5 * random.normal(size=(n, 1)) + (1 - r) ** 0.5 * random.normal(size=(n, p))


def uniform(random, n, p, r):
    return special.ndtr(normal(random, n, p, r))


def multivariate_t(df):
    return lambda random, n, p, r: (
        normal(random, n, p, r) / np.sqrt(random.chisquare(df, (n, 1)) / df)
    )


def shaped(distribution):
    return lambda *design: distribution.ppf(uniform(*design))


def items(*cuts):
    return lambda *design: 1.0 + np.digitize(normal(*design), cuts)


def item_means(random, n, p, r):
    answers = 0.8 * normal(random, n, p, r) + 0.6 * random.normal(size=(3, n, p))
    return (1 + np.digitize(answers, [-1.8, -1.1, -0.4, 0.4])).mean(axis=0).round(2)


def factor(draw):
    """Normal noise around one common factor, which `draw` gives with unit variance."""
    return lambda random, n, p, r: (
        r**0.5 * draw(random, (n, 1)) + (1 - r) ** 0.5 * random.normal(size=(n, p))
    )


def with_outlier(random, n, p, r):
    cases = normal(random, n, p, r)
    cases[0] += random.choice([-5, 5], p)
    return cases


TUNING = {
    "Normal": normal,
    "Lognormal": lambda *design: np.exp(0.6 * normal(*design)),
    "Heavy margins, t(3)": shaped(stats.t(3)),
    "Multivariate t(3)": multivariate_t(3),
    "Uniform": uniform,
    "Poisson counts, mean 2": shaped(stats.poisson(2)),
    "Five-point items, floor": items(0, 0.6, 1.2, 1.8),
    "Five-point items, ceiling": items(-1.6, -0.9, -0.2, 0.3),
    "Means of three items": item_means,
    "Skewed common factor": factor(lambda random, size: random.exponential(size=size) - 1),
    "Uniform common factor": factor(lambda random, size: random.uniform(-(3**0.5), 3**0.5, size)),
    "Normal with an outlier": with_outlier,
}


def clayton(random, n, p, r):
    """Normal margins that go together more closely at the low end."""
    strength = 2 * r
    frailty = random.gamma(1 / strength, size=(n, 1))
    return special.ndtri((1 + random.exponential(size=(n, p)) / frailty) ** (-1 / strength))


def overdispersed_counts(random, n, p, r):
    shared = random.gamma(2 * r, size=(n, 1)) + random.gamma(2 * (1 - r), size=(n, p))
    return random.poisson(1.5 * shared).astype(float)


def symptoms(random, n, p, r):
    trait = factor(lambda random, size: (random.gamma(2, size=size) - 2) / 2**0.5)
    return np.digitize(trait(random, n, p, r), [0.3, 1, 1.7]).astype(float)


def mixed(random, n, p, r):
    """In turn an income, a rating, a yes or no, and a reversed score."""
    forms = np.exp, lambda x: np.digitize(x, [-1.5, -0.5, 0.5, 1.5]), lambda x: x > 0.5, np.negative
    return np.column_stack([forms[at % 4](x) for at, x in enumerate(normal(random, n, p, r).T)])


def two_traits(family):
    """Two unrelated halves of the variables."""
    return lambda random, n, p, r: np.hstack(
        [family(random, n, half, r) for half in (p // 2, p - p // 2)]
    )


def curved(random, n, p, r):
    """Half of the variables rise with a trait, and the others with its square."""
    trait = random.normal(size=(n, 1))
    signal = np.where(np.arange(p) % 2, (trait**2 - 1) / 2**0.5, trait)
    return r**0.5 * signal + (1 - r) ** 0.5 * random.normal(size=(n, p))


def in_a_plane(curve, noise):
    """A curve from `curve(random, n)`, turned at random among the variables, with scatter."""

    def family(random, n, p, r):
        plane = stats.ortho_group.rvs(p, random_state=random)[:2]
        return np.column_stack(curve(random, n)) @ plane + noise * random.normal(size=(n, p))

    return family


def arc(turn):
    return lambda random, n: (np.cos(angles := random.uniform(0, turn, n)), np.sin(angles))


def s_curve(random, n):
    along = random.uniform(-1.5 * np.pi, 1.5 * np.pi, n)
    return np.sin(along), np.sign(along) * (np.cos(along) - 1)


def flat_line(random, n, p, r):
    """The hardest case: cases spread evenly along a line, with little scatter."""
    return TUNING["Uniform common factor"](random, n, p, 0.9)


TUNING |= {
    "Exponential": shaped(stats.expon()),
    "Multivariate t(5)": multivariate_t(5),
    "Normal, cut off at both ends": lambda *design: normal(*design).clip(-0.8, 1.2),
    "Overdispersed counts": overdispersed_counts,
    "Seven-point items, ceiling": items(-2.2, -1.7, -1.2, -0.7, -0.1, 0.6),
    "Mixed kinds of variables": mixed,
    "Symptom items, skewed trait": symptoms,
    "Clayton copula": clayton,
    "Two normal traits": two_traits(normal),
    "Two skewed traits": two_traits(TUNING["Skewed common factor"]),
    "Curved relation": curved,
    "Curved relation, 12 variables, r = .6": lambda random, n, p, r: curved(random, n, 12, 0.6),
    "Half circle": in_a_plane(arc(np.pi), 0.15),
    "Ring": in_a_plane(arc(2 * np.pi), 0.15),
    "S curve": in_a_plane(s_curve, 0.25),
    "Flat, thin line": flat_line,
    "Items with a shunned midpoint": items(-1.2, -0.15, 0.15, 1.2),
    "Items piled at both ends": items(-0.6, -0.2, 0.2, 0.6),
}


def banana(random, n):
    return (along := random.normal(size=n)), along**2 / 2


def wave(random, n):
    return (along := random.normal(size=n)), np.sin(2 * along)


def corner(random, n):
    """An L: no case is high on both of two traits."""
    along = random.uniform(-2, 2, n)
    return along.clip(0), -along.clip(max=0)


def ball(random, n, p, r):
    cases = random.normal(size=(n, p))
    return cases / np.linalg.norm(cases, axis=1)[:, None] * random.random((n, 1)) ** (1 / p)


def fan(random, n, p, r):
    """The scatter grows with a trait."""
    trait = random.gamma(3, size=(n, 1))
    return trait * (1 + 0.3 * normal(random, n, p, r))


def response_styles(random, n, p, r):
    """Five-point items. Some people agree more than others, and some use the ends more."""
    lean, reach = 0.5 * random.normal(size=(n, 1)), np.exp(0.4 * random.normal(size=(n, 1)))
    keyed = normal(random, n, p, r) * (-1) ** np.arange(p)
    return 1.0 + np.digitize((keyed + lean) * reach, [-1.3, -0.45, 0.45, 1.3])


def heaped(random, n, p, r):
    """Half of the answers are rounded to a ten."""
    values = 50 + 15 * normal(random, n, p, r)
    return np.where(random.random((n, p)) < 0.5, values.round(-1), values.round())


# These were first run once the rule was nearly fixed.
CONFIRMATION = {
    "Banana": in_a_plane(banana, 0.25),
    "Wave": in_a_plane(wave, 0.3),
    "Corner": in_a_plane(corner, 0.25),
    "Filled ball": ball,
    "Fan": fan,
    "Shares of a whole": lambda random, n, p, r: random.dirichlet([1.5] * (p + 1), n)[:, :p],
    "Laplace": shaped(stats.laplace()),
    "Amounts with many zeros": lambda *design: np.expm1(normal(*design).clip(0)),
    "Items with response styles": response_styles,
    "Answers heaped on tens": heaped,
}


def responses(n_traits, cuts, draw=lambda random, size: random.normal(size=size)):
    """Answers to items that each depend on one of some unrelated traits."""

    def family(random, n, p, r):
        traits = draw(random, (n, n_traits))[:, np.arange(p) % n_traits]
        scores = r**0.5 * traits + (1 - r) ** 0.5 * random.normal(size=(n, p))
        return np.digitize(scores + random.uniform(-0.7, 0.7, p), cuts).astype(float)

    return family


CATEGORICAL = {
    "One normal trait, yes or no": responses(1, [0]),
    "One skewed trait, yes or no": responses(
        1, [0.3], lambda random, size: random.exponential(size=size) - 1
    ),
    "One flat trait, yes or no": responses(
        1, [0], lambda random, size: random.uniform(-1.7, 1.7, size)
    ),
    "One normal trait, five points": responses(1, [-1.3, -0.45, 0.45, 1.3]),
    "Two traits, yes or no": responses(2, [0]),
    "Three traits, three points": responses(3, [-0.5, 0.5]),
}


def classes(k, clarity):
    """Yes-or-no answers. Two classes are low and high; each of more is high on its own items."""

    def family(random, n, p, r):
        own = np.arange(n)[:, None] % k
        is_likely = own == 1 if k == 2 else own == np.arange(p) % k
        return 1.0 * (random.random((n, p)) < np.where(is_likely, clarity, 1 - clarity))

    return family


# Without correlation these would be other families again.
ONLY_CORRELATED = {
    "Skewed common factor",
    "Uniform common factor",
    "Symptom items, skewed trait",
    "Clayton copula",
    "Two normal traits",
    "Two skewed traits",
    "Curved relation",
}


def three_groups(random, n, p, r):
    """Every two centers are 4 within-group SDs apart, in a plane that is turned at random."""
    centers = stats.ortho_group.rvs(p, random_state=random)[:3] * 4 / 2**0.5
    return centers[np.arange(n) % 3] + random.normal(size=(n, p))


def three_groups_in_two_variables(random, n, p, r):
    corners = 4 * np.array([[0, 0], [1, 0], [0.5, 0.75**0.5]])
    return np.pad(corners, [(0, 0), (0, p - 2)])[np.arange(n) % 3] + random.normal(size=(n, p))


def low_and_high(random, n, p, r):
    return random.normal(size=(n, p)) + np.arange(n)[:, None] % 2 * 4 / p**0.5


def small_group(random, n, p, r):
    return random.normal(size=(n, p)) + (np.arange(n)[:, None] < n // 10) * 6 / p**0.5


def along_one_variable(random, n, p, r):
    cases = random.normal(size=(n, p))
    cases[: n // 2, 0] += 6
    return cases


def wide_and_narrow(random, n, p, r):
    is_wide = np.arange(n)[:, None] < 30
    return np.where(is_wide, 3, 0.5) * random.normal(size=(n, p)) + 8 * is_wide


def in_two_variables(random, n, p, r):
    cases = random.normal(size=(n, p))
    cases[: n // 2, :2] += 4 / 2**0.5
    return cases


def motivation_example(random, n, p, r):
    return motivation.simulate(random.integers(2**32))[list(motivation.SCALES)].to_numpy()


def rated_groups(random, n, p, r):
    return motivation_example(random, n, p, r).round()
