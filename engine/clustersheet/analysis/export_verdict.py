"""What the verdict rests on, as it stands in the JSON."""

from collections.abc import Sequence

from clustersheet.analysis.export_tests import finite
from clustersheet.analysis.results import Results
from clustersheet.storable import Json


def export_evidence(results: Results) -> Json | None:
    if (search := results.search) is None:
        return None
    valleys, traits = search.in_amounts, search.in_answers

    def names(columns: Sequence[int]) -> list[str]:
        return [each.name for each in results.variables_in(columns)]

    return {
        "k": results.k,
        "silhouette": results.evidence.silhouette,
        "by_default_recipe": False,  # a released key; the silhouette is always the method's own
        "n_reaching": results.evidence.n_reaching,
        "lead": finite(results.evidence.lead),
        "valley": valleys
        and {
            "score": valleys.valley.z,
            "needed": valleys.bar,
            "gain": valleys.gain,
            "gap": valleys.gap,
        },
        "traits": traits
        and {
            "k": traits.k,
            "over_one": finite(traits.over_one),
            "over_several": finite(traits.over_several),
            "needed": traits.needed,
        },
        "pairs": [
            {
                "first": each.first + 1,
                "second": each.second + 1,
                "valley": each.kind == "valley",
                "slices": each.kind == "slices",
                "score": finite(each.z),
            }
            for each in search.borders
        ],
        "missed_in": names(search.missed_in),
        "splits": [
            {"cluster": each.label + 1, "variables": names(each.columns)} for each in search.splits
        ],
    }
