import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.special import expit

from fairnb.auditing import comparisons, remedies
from fairnb.cli import main


@pytest.fixture
def table_t():
    return pd.DataFrame(
        {
            "g": list("AAAAABBBBB"),
            "y": [1, 1, 1, 0, 0, 1, 1, 1, 0, 0],
            "d": [1, 1, 1, 1, 0, 1, 0, 0, 0, 0],
        }
    )


@pytest.fixture(scope="session")
def applicants():
    rng = np.random.default_rng(0)
    woman = rng.random(6000) < 0.4
    income = rng.normal(size=6000) - 0.6 * woman
    chance = expit(1.5 * income + 0.8)
    return pd.DataFrame(
        {
            "id": np.arange(6000) + 700_000,
            "sex": np.where(woman, "female", "male"),
            "income": income.round(4),
            "purpose": rng.choice(["car", "home", "study"], 6000),
            "score": chance.round(4),
            "approved": np.where(chance.round(4) >= 0.7, "yes", "no"),
            "repaid": np.where(rng.random(6000) < chance, "yes", "no"),
        }
    )


@pytest.fixture
def few_resamples(monkeypatch):
    """For tests that two reports are the same, which any draw would show."""
    monkeypatch.setattr(comparisons, "RESAMPLES", 200)
    monkeypatch.setattr(remedies, "RESAMPLES", 40)


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs `fairnb audit` in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments):
        return CliRunner().invoke(
            main, ["audit", *arguments], catch_exceptions=False
        )

    return command
