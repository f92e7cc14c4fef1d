"""Writes reference.json: scripted votes, and their measures by NumPy, SciPy and scikit-learn.

Run in this folder: python3 reference.py > reference.json
"""
import json
import random
from collections import Counter
from fractions import Fraction as F
from math import ceil, prod

import numpy as np
from scipy.stats import binomtest, entropy
from sklearn.metrics import brier_score_loss, roc_auc_score

rng = random.Random(4)
rows = []
for _ in range(150):
    skill = rng.betavariate(0.9, 0.6)
    rows.append(["?" if rng.random() < 0.05 else "1" if rng.random() < skill else rng.choice("2222234") for _ in range(10)])


def vote(replies):
    n, counts = len(replies), Counter(r for r in replies if r != "?").most_common()
    if not counts:
        return False, dict.fromkeys(["agreement", "entropy", "fsd", "ans_num", "pairwise", "confidence"], 0)
    c, d = [count for _, count in counts], len(counts)
    return counts[0][0] == "1", {
        "agreement": F(c[0], n),
        "entropy": 1 if d == 1 else max(0, round(1 - entropy(c, base=d), 12)),
        "fsd": F(c[0] - (c + [0])[1], n),
        "ans_num": 1 - F(d, n),
        "pairwise": prod(F(c[0], c[0] + other) for other in c[1:]),
        "confidence": F(c[0] + 1, n + 2),
    }


results, rights = [], {}
for n in (1, 3, 10):
    votes = [vote(row[:n]) for row in rows]
    right = rights[n] = np.array([r for r, _ in votes])
    interval = binomtest(int(right.sum()), len(rows)).proportion_ci(method="wilson")
    result = {
        "accuracy": right.mean(),
        "accuracy_interval": {"value": right.mean(), "low": interval.low, "high": interval.high, "n": len(rows)},
        "invalid": np.mean([[r == "?" for r in row[:n]] for row in rows]),
        "ece": {}, "brier": {}, "auroc": {},
    }
    for name in votes[0][1]:
        score = np.array([float(s[name]) for _, s in votes])
        bins = np.array([max(1, ceil(10 * s[name])) for _, s in votes])
        result["ece"][name] = sum(abs((right - score)[bins == b].sum()) for b in set(bins)) / len(rows)
        result["brier"][name] = brier_score_loss(right, score)
        result["auroc"][name] = roc_auc_score(right, score)
    results.append(result)

comparisons = []
for a, b in ((3, 1), (10, 1), (10, 3)):
    gained, lost = int((rights[a] & ~rights[b]).sum()), int((~rights[a] & rights[b]).sum())
    comparisons.append({"gained": gained, "lost": lost, "p": binomtest(gained, gained + lost).pvalue})
holm = 0
for rank, c in enumerate(sorted(comparisons, key=lambda c: c["p"])):
    holm = c["p_holm"] = max(holm, min(1, (len(comparisons) - rank) * c["p"]))

print(json.dumps({"replies": [" ".join(row) for row in rows], "results": results, "comparisons": comparisons}))
