"""Square tables of distances or similarities, against scipy, on simulated data."""

import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform
from sklearn.metrics import silhouette_score

import clustersheet
from clustersheet import DataError, OptionError
from clustersheet.cli import main
from helpers import QUICK, analyze, planted, same_partition

POINTS = planted(sizes=(12, 10, 8), gap=3)[0]
APART = squareform(pdist(POINTS))
NAMES = [f"town{at}" for at in range(30)]


def table(values=APART):
    return pd.DataFrame(values, columns=NAMES).assign(place=NAMES)


def run(frame, **options):
    return clustersheet.analyze(
        frame, NAMES, **{"id": "place", "matrix": "distances", "k": 3, **QUICK, **options}
    )


@pytest.mark.parametrize("method", ["average", "single", "complete", "ward"])
def test_the_linkages_equal_scipy(method):
    found, tree = run(table(), method=method), hierarchy.linkage(pdist(POINTS), method)
    assert same_partition(found.cases.cluster, hierarchy.fcluster(tree, 3, "maxclust"))
    assert found.schedule.height.tolist() == pytest.approx(tree[:, 2])
    theirs = silhouette_score(APART, found.cases.cluster, metric="precomputed")
    assert found.cases.silhouette.mean() == pytest.approx(theirs)


def test_pam_finds_what_it_does_from_the_variables():
    direct = analyze(POINTS, method="pam", standardize="none", k=3)
    assert same_partition(run(table(), method="pam").cases.cluster, direct.cases.cluster)


def test_a_triangle_similarities_and_sorted_rows_give_the_same_clusters():
    expected = run(table()).cases.cluster
    for found in (
        run(table(np.where(np.tri(30, k=-1), APART, np.nan))),
        run(table(100 - APART), matrix="similarities"),
        run(table()[::-1]),
    ):
        assert same_partition(found.cases.cluster.sort_index(), expected)


@pytest.mark.parametrize(
    ("frame", "options", "error", "message"),
    [
        (table(100 - APART), {}, DataError, "If these are similarities"),
        (table(), {"matrix": "similarities"}, DataError, "If these are distances"),
        (table(APART + np.tri(30, k=-1)), {}, DataError, "for the same pair"),
        (table(0 * APART), {}, DataError, "has the same value"),
        (table()[:-1], {}, DataError, "29 rows and 30 chosen columns"),
        (table(), {"method": "kmeans"}, OptionError, "needs variables"),
        (table(), {"short_form": 2}, OptionError, "does not apply"),
    ],
)
def test_what_does_not_fit_is_named(frame, options, error, message):
    with pytest.raises(error, match=message):
        run(frame, **options)


def test_it_says_what_it_lacks_and_verifies_but_does_not_score(tmp_path, capsys):
    found, out = run(table(), null_sets=20, resamples=5), str(tmp_path / "out.xlsx")
    assert found.to_dict()["verdict"]["clusters"] is None
    assert "no profiles" in found.text
    found.to_excel(out)
    assert main(["verify", out]) == 0
    assert main(["score", out, out]) == 2
    assert "square table" in capsys.readouterr().err
