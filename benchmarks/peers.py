"""The main recipe with its baselines, built from existing libraries, for timing ours against."""

import fastcluster
import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.cluster.vq import vq
from scipy.spatial.distance import cdist
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

KS = range(2, 7)
BLOCK = 256


def means(data, labels, k):
    members = labels == np.arange(k)[:, None]
    return members @ data / members.sum(axis=1, keepdims=True).clip(1)


def fastest_mix(data):
    """fastcluster's Ward, Lloyd on scipy's vq, and one blocked cdist pass shared by every k."""
    tree = fastcluster.linkage_vector(data, "ward")
    partitions = []
    for k in KS:
        labels = fcluster(tree, k, "maxclust") - 1
        while ((moved := vq(data, means(data, labels, k), False)[0]) != labels).any():
            labels = moved
        partitions.append(labels)
    members = np.hstack([np.eye(k)[labels] for k, labels in zip(KS, partitions, strict=True)])
    totals = np.vstack(
        [cdist(data[start : start + BLOCK], data) @ members for start in range(0, len(data), BLOCK)]
    )
    averages, cases = [], np.arange(len(data))
    for labels, total in zip(partitions, np.split(totals, np.cumsum(KS)[:-1], 1), strict=True):
        sizes = np.bincount(labels, minlength=total.shape[1]).clip(1)
        inside = total[cases, labels] / (sizes[labels] - 1).clip(1)
        total[cases, labels] = np.inf
        outside = (total / sizes).min(axis=1)
        averages.append(((outside - inside) / np.maximum(inside, outside)).mean())
    return averages


def usual_script(data):
    """scipy and scikit-learn, called as their manuals show."""
    tree = linkage(data, "ward")
    averages = []
    for k in KS:
        start = means(data, fcluster(tree, k, "maxclust") - 1, k)
        averages.append(silhouette_score(data, KMeans(k, init=start, tol=0).fit_predict(data)))
    return averages


def recipe(fit, raw, null_sets):
    """The data's silhouettes by k, after also fitting both baselines."""
    random = np.random.default_rng(0)
    z = (raw - raw.mean(axis=0)) / raw.std(axis=0, ddof=1)
    correlations = np.corrcoef(z, rowvar=False)
    for _ in range(null_sets):
        fit(random.permuted(z, axis=0))
        fit(random.multivariate_normal(np.zeros(z.shape[1]), correlations, len(z)))
    return fit(z)
