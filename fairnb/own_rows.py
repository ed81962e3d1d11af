"""A student's own part of a bundled table, for a problem set."""

import hashlib

import numpy as np
import pandas as pd

from fairnb import consulted

# Environment variables, so that they reach an experiment's workers too.
STUDENT = "FAIRNB_STUDENT"
BUNDLED_ONLY = "FAIRNB_BUNDLED_ONLY"
# Their rows are not people, and make sense only together.
WHOLE = ["transrisk"]


def of(name: str, table: pd.DataFrame) -> pd.DataFrame:
    """About half of the rows in a problem set, and all of them elsewhere.

    Two even samples of thousands of people have nearly the same rates, so a
    copied number would often pass. Each student's sample therefore leans
    toward some values of each column, in a direction of its own.
    """
    student = consulted.variable(STUDENT)
    if not student or name in WHOLE:
        return table
    seed = hashlib.sha256(f"{name} {student}".encode()).digest()
    # Unlike a Generator's, these draws are the same in every NumPy.
    draws = np.random.RandomState(list(seed))
    lean = sum(draws.normal() * _standardized(table[c]) for c in table)
    chance = 1 / (1 + np.exp(-lean / np.std(lean)))
    kept = draws.random_sample(len(table)) < chance
    return table[kept].reset_index(drop=True)


def _standardized(column: pd.Series) -> np.ndarray:
    codes, _ = pd.factorize(column, sort=True)
    return (codes - codes.mean()) / (codes.std() or 1)
