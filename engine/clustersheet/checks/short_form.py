"""The few questions that best reproduce the clusters, by linear discriminant analysis.

Questions are added one at a time, each time the one that most raises the cases' mean probability
of their own cluster. Accuracy is cross-validated, with that choice made again inside each fold.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from clustersheet.arrays import Flags, Floats, Ints, evenly_spaced
from clustersheet.errors import DataError, OptionError
from clustersheet.prepare.sample import Sample
from clustersheet.reading.values.variables import Variable
from clustersheet.runner import Runner
from clustersheet.stats.moments import column_means
from clustersheet.stopping import end_if_stopped

FOLDS = 10
MOST_CASES = 10_000  # that it is fitted to
RIDGE = 1e-8  # of each term's variance, for a question that never varies within a cluster


@dataclass(frozen=True)
class Question:
    """A column that was read: a number, or categories with a term for each but the first."""

    variable: Variable
    terms: Floats  # every data row × term; NaN where it was not answered


@dataclass(frozen=True)
class Discriminant:
    constants: Floats  # for each cluster
    slopes: Floats  # cluster × term

    @classmethod
    def fit(cls, terms: Floats, labels: Ints, weights: Floats, k: int) -> Discriminant:
        """Fisher's classification functions, with the clusters' shares as priors."""
        members = (labels == np.arange(k)[:, None]) * weights
        sizes = members.sum(axis=1)
        center = weights @ terms / weights.sum()
        units = np.sqrt(weights @ (terms - center) ** 2 / weights.sum())
        units[np.ptp(terms, axis=0) == 0] = np.inf
        z = (terms - center) / units
        means = members @ z / sizes.clip(1e-300)[:, None]
        within = (z - means[labels]).T * weights @ (z - means[labels]) / weights.sum()
        slopes = np.linalg.solve(within + RIDGE * np.eye(len(within)), means.T).T
        constants = np.log((sizes / sizes.sum()).clip(1e-300)) - (slopes * means).sum(axis=1) / 2
        return cls(constants - slopes / units @ center, slopes / units)

    def scores(self, terms: Floats) -> Floats:
        return np.asarray(terms @ self.slopes.T + self.constants)


@dataclass(frozen=True)
class ShortForm:
    questions: list[Question]  # in the order in which they were chosen
    rule: Discriminant
    n: int  # the cases that the accuracy rests on
    by_length: list[float]  # the accuracy of the first one, two and so on
    by_cluster: list[float]

    @property
    def accuracy(self) -> float:
        return self.by_length[-1]

    def place(self, rows: Ints) -> Floats:
        """Some data rows' clusters, from 1; NaN for one that lacks an answer."""
        terms = np.hstack([each.terms[rows] for each in self.questions])
        placed = self.rule.scores(np.nan_to_num(terms)).argmax(axis=1) + 1.0
        return np.where(np.isnan(terms).any(axis=1), np.nan, placed)


@dataclass(frozen=True)
class _Answers:
    """Some cases' terms for each question, with their clusters."""

    terms: Sequence[Floats]
    labels: Ints
    weights: Floats
    k: int

    def among(self, cases: Flags) -> _Answers:
        terms = [each[cases] for each in self.terms]
        return _Answers(terms, self.labels[cases], self.weights[cases], self.k)

    def complete_on(self, chosen: Sequence[int]) -> tuple[Floats, Flags]:
        terms = np.hstack([self.terms[at] for at in chosen])
        is_complete = np.asarray(~np.isnan(terms).any(axis=1))
        return terms[is_complete], is_complete

    def rule_for(self, chosen: Sequence[int]) -> Discriminant:
        terms, cases = self.complete_on(chosen)
        if cases.sum() <= terms.shape[1] + self.k:
            raise DataError(
                "Too few cases answered the questions for a typing tool. Ask for fewer "
                "(--short-form)."
            )
        return Discriminant.fit(terms, self.labels[cases], self.weights[cases], self.k)

    def best(self, length: int) -> list[int]:
        """For this choice alone gaps get the mean, so a skipped question is a poor one."""
        filled = [
            np.where(np.isnan(t), np.nan_to_num(column_means(t, self.weights)), t)
            for t in self.terms
        ]
        chosen: list[int] = []

        def merit(candidate: int) -> float:
            terms = np.hstack([filled[at] for at in (*chosen, candidate)])
            rule = Discriminant.fit(terms, self.labels, self.weights, self.k)
            chances = softmax(rule.scores(terms), axis=1)[np.arange(len(terms)), self.labels]
            return float(self.weights @ chances)

        for _ in range(length):
            end_if_stopped()
            chosen.append(max((at for at in range(len(filled)) if at not in chosen), key=merit))
        return chosen


def find_short_form(sample: Sample, labels: Ints, length: int, runner: Runner) -> ShortForm:
    questions = _questions(sample)
    if length > len(questions):
        raise OptionError(
            f"The typing tool can ask at most the {len(questions)} columns that were clustered. "
            "Ask for fewer (--short-form)."
        )
    weights, k = (
        np.ones(len(labels)) if sample.weights is None else sample.weights,
        int(labels.max()) + 1,
    )
    answers = np.hstack([each.terms[sample.rows] for each in questions])
    order = np.lexsort((weights, *answers.T, labels))  # which the file's order does not change
    order = order[evenly_spaced(len(order), min(len(order), MOST_CASES))]
    cases = _Answers(
        [q.terms[sample.rows[order]] for q in questions], labels[order], weights[order], k
    )
    # Dealt out in turn within each cluster, so that every fold has its share of each.
    shuffled = np.lexsort((runner.random("folds").random(len(order)), cases.labels))
    folds, hits = np.argsort(shuffled) % FOLDS, np.full((length, len(order)), np.nan)
    for done, fold in enumerate(np.unique(folds)):
        runner.announce("Choosing the typing tool's questions", done, FOLDS)
        training, test = cases.among(folds != fold), cases.among(folds == fold)
        chosen = training.best(length)
        for count in range(1, length + 1):
            terms, has_all = test.complete_on(chosen[:count])
            placed = training.rule_for(chosen[:count]).scores(terms).argmax(axis=1)
            hits[count - 1, np.flatnonzero(folds == fold)[has_all]] = placed == test.labels[has_all]
    chosen = cases.best(length)
    by_cluster = np.where(cases.labels[:, None] == np.arange(k), hits[-1][:, None], np.nan)
    return ShortForm(
        [questions[at] for at in chosen],
        cases.rule_for(chosen),
        int((~np.isnan(hits[-1])).sum()),
        column_means(hits.T, cases.weights).tolist(),
        column_means(by_cluster, cases.weights).tolist(),
    )


def _questions(sample: Sample) -> list[Question]:
    """The columns that were read, a scale's items among them, in the order of their names."""
    dataset, found = sample.dataset, []
    for variable, values in zip(dataset.inputs, dataset.read.T, strict=True):
        if variable.is_number:
            found.append(Question(variable, values[:, None]))
            continue
        answers = dataset.reader.categories(variable.column)
        seen = np.unique(answers.codes[sample.rows]).tolist()
        seen = [code for code in seen if code >= 0]
        terms = np.where(
            np.isin(answers.codes, seen)[:, None], answers.codes[:, None] == seen[1:], np.nan
        )
        levels = tuple(answers.levels[code] for code in seen)
        found.append(Question(Variable(variable.column, variable.label, "nominal", levels), terms))
    return sorted(found, key=lambda each: each.variable.name)
