"""The methods of dynamic selection, one query and one member at a time."""

from fractions import Fraction
from math import ceil, exp, log

import numpy as np
from scipy.special import betainc
from sklearn.naive_bayes import MultinomialNB

SOURCES = ("rrc", "des_kl", "exponential", "logarithmic", "minimum_difference")


def nearest(rows, point, k, skipped=()):
    squared = [sum(((row - point) ** 2).ravel().tolist()) for row in rows]
    order = sorted(set(range(len(rows))) - set(skipped), key=lambda i: (squared[i], i))[:k]
    return order, [squared[i] ** 0.5 for i in order]


def source(name, p, true):
    n = len(p)
    if name == "rrc":
        x = np.linspace(0, 1, 20)
        cdf = [betainc(max(n * each, 1e-20), max(n - n * each, 1e-20), x) for each in p]
        lower = [(cdf[c][1:] + cdf[c][:-1]) / 2 for c in range(n) if c != true]
        return (np.diff(cdf[true]) * np.prod(lower, axis=0)).sum()
    if name == "des_kl":
        return -sum(each * log(each, n) for each in p if each) + (1 if p.argmax() == true else -1)
    if name == "exponential":
        return 1 if p[true] == 1 else 1 - 2 ** (1 - (n - 1) * p[true] / (1 - p[true]))
    if name == "logarithmic":
        return 2 * p[true] ** (log(2) / log(n)) - 1
    return min(p[true] - p[c] for c in range(n) if c != true)


def top(members, value, count):
    return sorted(sorted(members, key=lambda m: (-round(value[m], 11), m))[: max(count, 1)])


class Reference:
    """`P` holds the training rows' probabilities. `clusters` are k-means centres."""

    def __init__(self, name, X, P, y, k, groups=None, clusters=None):
        self.name, self.X, self.P, self.y, self.k, self.clusters = name, X, P, y, k, clusters
        self.members, self.n_classes = range(P.shape[1]), P.shape[2]
        self.hit = P.argmax(axis=2) == y[:, None]
        if name in SOURCES:
            self.sources = [[source(name, p, y[i]) for p in P[i]] for i in range(len(y))]
        if name == "meta_des":
            groups = np.arange(len(y)) if groups is None else groups
            own = [np.flatnonzero(groups == group) for group in groups]
            table = np.vstack([self.meta_features(X[i], P[i], own[i]) for i in range(len(y))])
            self.meta = MultinomialNB().fit(table, self.hit.ravel())

    def meta_features(self, x, p, skipped=()):
        near, alike = nearest(self.X, x, self.k, skipped)[0], nearest(self.P, p, 5, skipped)[0]
        table = [
            [
                *self.hit[near, m],
                *self.P[near, m, self.y[near]],
                self.hit[near, m].mean(),
                *self.hit[alike, m],
                p[m].max(),
            ]
            for m in self.members
        ]
        return np.digitize(np.array(table, float), np.linspace(0.1, 1, 10))

    def region(self, x, p):
        if self.name == "des_clustering":
            cluster_of = [nearest(self.clusters, row, 1)[0] for row in [*self.X, x]]
            rows = [i for i in range(len(self.X)) if cluster_of[i] == cluster_of[-1]]
            return rows, [1] * len(rows)
        return nearest(self.P, p, self.k) if self.name == "knop" else nearest(self.X, x, self.k)

    def competence(self, x, p):
        if self.name == "meta_des":
            return self.meta.predict_proba(self.meta_features(x, p))[:, 1]
        rows, distances = self.region(x, p)
        return np.array([self.rate(m, rows, distances, p.argmax(axis=1)) for m in self.members])

    def rate(self, m, rows, distances, votes):
        name, y = self.name, self.y
        values, weights = [self.hit[i, m] for i in rows], [1] * len(rows)
        if name in ("knora_e", "rank"):
            return [*values, False].index(False)
        if name in ("a_priori", "a_posteriori"):
            values = [self.P[i, m, y[i]] for i in rows]
        if name in ("mla", "a_priori", "a_posteriori"):
            weights = [1 / (d or 1e-10) for d in distances]
        if name in ("lca", "mla", "a_posteriori"):
            weights = [w * (y[i] == votes[m]) for i, w in zip(rows, weights, strict=True)]
        if name == "mcb":
            similar = [(self.P[i].argmax(axis=1) == votes).mean() > 0.7 for i in rows]
            weights = similar if any(similar) else weights
        if name == "des_mi":
            weights = [1 / (1 + exp(0.9 * (y == y[i]).sum())) for i in rows]
        if name in SOURCES:
            values, weights = [self.sources[i][m] for i in rows], [exp(-d * d) for d in distances]
        return np.average(values, weights=weights) if any(weights) else 0

    def eligible(self, x):
        rows = nearest(self.X, x, self.k)[0]
        crossing = [m for m in self.members if len({self.y[i] for i in rows if self.hit[i, m]}) > 1]
        return crossing or list(self.members)

    def choose(self, competence, members, rows):
        name, n = self.name, len(self.members)
        if name == "knora_e":
            return [m for m in members if competence[m] == max(competence[members])]
        if name in ("ola", "lca", "mla", "mcb", "rank", "a_priori", "a_posteriori"):
            return top(members, competence, 1)
        if name == "des_mi":
            return top(members, competence, 2 * n // 5)
        if name in ("des_knn", "des_clustering"):
            miss = ~self.hit[rows]
            diversity = [
                -sum((miss[:, m] & miss[:, o]).sum() for o in self.members if o != m)
                for m in self.members
            ]
            count = ceil(n * Fraction(30 if name == "des_knn" else 33, 100))
            return top(top(members, competence, n // 2), diversity, count)
        thresholds = dict.fromkeys(("des_p", "rrc", "logarithmic"), 1 / self.n_classes)
        threshold = 0.5 if name == "meta_des" else thresholds.get(name, 0)
        return [m for m in members if competence[m] > threshold + 1e-12] or members

    def decide(self, x, p, mode=None, prune=False):
        """Each member's competence and weight."""
        mode = mode or ("hybrid" if self.name in ("knora_u", "knop") else "selection")
        competence = self.competence(x, p)
        members = self.eligible(x) if prune else list(self.members)
        if mode != "weighting":
            members = self.choose(competence, members, self.region(x, p)[0])
        weights = np.zeros(len(self.members))
        weights[members] = 1
        if mode != "selection" and competence[members].max() > 0:
            weights *= competence.clip(0)
        return competence, weights / weights.sum()
