"""The sentence on which pairs of clusters differ, whichever test compared them."""

from collections.abc import Sequence

from clustersheet.document.text import Text, say, series, spelled

MOST_PAIRS = 6  # that are spelled out


def pairs_sentence(clauses: Sequence[Text], n_tested: int) -> Text:
    """`clauses` has one for each pair that differed significantly."""
    if not clauses:
        return say("No tested pair of clusters differed significantly.")
    if len(clauses) > MOST_PAIRS:
        return say(
            "In the pairwise tests, {some} of the {all} tested pairs differed significantly.",
            some=spelled(len(clauses)),
            all=spelled(n_tested),
        )
    rest = "; no other tested pair differed significantly" if len(clauses) < n_tested else ""
    return say("In the pairwise tests, {clauses}{rest}.", clauses=series(clauses), rest=rest)
