"""Prints the verdict on public data whose groups are known, for docs/verdict.md.

It needs R with mclust and cluster. Give the path of the Palmer penguins' CSV to add them.
"""

import io
import subprocess
import sys

import pandas as pd
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import clustersheet

IN_R = {
    "Swiss banknotes": ("mclust::banknote", "Status"),
    "Diabetes": ("mclust::diabetes", "class"),
    "Thyroid": ("mclust::thyroid", "Diagnosis"),
}
IN_SCIKIT_LEARN = {
    "Iris": datasets.load_iris,
    "Wine": datasets.load_wine,
    "Breast cancer": datasets.load_breast_cancer,
}


def known_groups(penguins):
    """Each data set's name, variables and groups."""
    for path in penguins:
        frame = pd.read_csv(path).dropna(subset="body_mass_g")
        yield "Penguins", frame.filter(regex="_mm$|_g$"), frame.species
    for name, load in IN_SCIKIT_LEARN.items():
        yield name, *load(return_X_y=True, as_frame=True)
    for name, (source, column) in IN_R.items():
        command = "Rscript", "-e", f"write.csv({source}, row.names = FALSE)"
        frame = pd.read_csv(io.StringIO(subprocess.check_output(command, text=True)))
        yield name, frame.drop(columns=column), frame[column]


def finding(analysis):
    found = analysis.to_dict()
    if not found["verdict"]["clusters"]:
        return "No"
    evidence = found["evidence"]
    if evidence["missed_in"]:
        return "Yes, but missed"
    n_parted = sum(pair["valley"] for pair in evidence["pairs"])
    split = ", a split left" if evidence["splits"] else ""
    return f"Yes, {n_parted} of {len(evidence['pairs'])} pairs apart{split}"


if __name__ == "__main__":
    print("| Data | Cases | Groups | Clusters | ARI | Evidence of groups |\n" + "|---" * 6 + "|")
    for name, frame, groups in known_groups(sys.argv[1:]):
        analysis = clustersheet.analyze(frame, [*frame], resamples=0)
        ari = adjusted_rand_score(groups, analysis.results.cases.labels)
        cells = name, len(frame), groups.nunique(), analysis.k, f"{ari:.2f}", finding(analysis)
        print(f"| {' | '.join(map(str, cells))} |")
