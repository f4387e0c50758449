"""What a model of categories says of each answer."""

from dataclasses import dataclass

import numpy as np

from clustersheet.analysis.results import Results
from clustersheet.arrays import Flags, Floats
from clustersheet.methods.placing import MostProbableClass
from clustersheet.reading.values.variables import Variable

NO_CASE = 0.01  # expected cases of a class with an answer, below which its probability is 0


@dataclass(frozen=True)
class Item:
    """A categorical indicator's answers, in the order that a reader expects."""

    variable: Variable
    answers: list[str]
    probabilities: Floats  # class × answer
    is_zero: Flags  # likewise; where one answer's is 1, the others' are 0


def items(results: Results) -> list[Item]:
    model, sample, found = results.solution.model, results.sample, []
    if not (model and isinstance(placer := model.placer, MostProbableClass)):
        return []
    for place, variable in enumerate(results.dataset.variables):
        if not variable.is_number:
            values = sample.raw[:, place]
            codes = np.unique(values[~np.isnan(values)]).tolist()
            shown = [int(code or 0) for code in variable.codes_to_show(values) or codes]
            chances = placer.estimates[sample.column_ranks[place]][:, [*map(codes.index, shown)]]
            answers = [(variable.levels or variable.no_and_yes)[code] for code in shown]
            is_zero = chances * model.proportions[:, None] * results.n < NO_CASE
            found.append(Item(variable, answers, chances, is_zero))
    return found
