"""Seeded inputs, as plain arrays that both environments can read."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit

import fairnb
from fairnb.experiments import kfold

Given = dict[str, Any]


def decisions(n: int, groups: int = 2) -> Given:
    rng = np.random.default_rng(0)
    group = rng.integers(groups, size=n)
    truth = (rng.random(n) < 0.45 + 0.1 * (group % 2)).astype(int)
    decision = (rng.random(n) < 0.3 + 0.4 * truth).astype(int)
    return {"truth": truth, "decision": decision, "group": group}


def weighted(n: int) -> Given:
    weight = np.random.default_rng(1).uniform(0.5, 2, n)
    return decisions(n) | {"weight": weight}


def scores(n: int) -> Given:
    truth, _, group = decisions(n).values()
    noise = np.random.default_rng(1).normal(0, 0.2, n)
    score = np.clip(0.3 + 0.25 * truth + 0.15 * group + noise, 0, 1)
    return {"truth": truth, "score": score, "group": group}


def features(n: int, columns: int, unseen: int = 2000) -> Given:
    """`n` rows to train on, then some to test on. Column 0 is the group."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n + unseen, columns))
    X[:, 0] = X[:, 0] > 0
    chance = expit(X[:, 1:6].sum(axis=1) + X[:, 0] - 0.5)
    return {"X": X, "y": (rng.random(len(X)) < chance).astype(int), "n": n}


def proxies(n: int, columns: int) -> Given:
    """As `features`, but some of the columns tell of the group."""
    given = features(n, columns, unseen=20_000)
    X, rng = given["X"], np.random.default_rng(1)
    X[:, 4:8] += 0.6 * (X[:, :1] - 0.5)
    chance = expit(X[:, 1:6].sum(axis=1))
    return given | {"y": (rng.random(len(X)) < chance).astype(int)}


def loans(n: int) -> pd.DataFrame:
    """A table as a reader has it, with amounts, whole numbers and text."""
    rng = np.random.default_rng(0)
    male = rng.random(n) < 0.55
    income = rng.lognormal(10.3 + 0.2 * male, 0.5)
    debt, years = rng.gamma(2, 5, n), rng.poisson(6, n)
    merit = 1.2 * np.log(income / 20_000) - 0.08 * debt + 0.1 * years
    return pd.DataFrame(
        {
            "sex": np.where(male, "male", "female"),
            "income": income.round(),
            "debt": debt.round(2),
            "age": rng.integers(18, 80, n),
            "years": years,
            "purpose": rng.choice(["car", "home", "school", "other"], n),
            "region": rng.choice(["north", "south", "east", "west"], n),
            "score": expit(merit + rng.normal(0, 0.5, n)).round(4),
            "repaid": np.where(rng.random(n) < expit(merit), "yes", "no"),
        }
    )


def studies(seeds: int) -> Given:
    """Paper 1's two data sets, and their folds."""
    tables = {}
    for data in map(fairnb.load, ["compas", "law-first-try"]):
        folds = [(s.train, s.test) for s in kfold(10, seeds)(data)]
        tables[data.name] = data.X.to_numpy(), data.y.to_numpy(), folds
    return {"tables": tables, "seeds": seeds}
