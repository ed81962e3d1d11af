import gc
import json

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

import fairnb
import fairnb.builder  # Before nbformat, which it makes quicker to import.
from fairnb.datasets import law_file

settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=40, database=None
)
settings.load_profile("seeded")
FONT_CACHE = matplotlib.get_cachedir()
# At the default, 700, the search for garbage keeps going through libraries.
gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="session")
def one_thread():
    with threadpool_limits(1):
        yield


@pytest.fixture(autouse=True)
def no_law_file(monkeypatch, tmp_path):
    """No test downloads anything, or sees the user's own cache."""
    monkeypatch.setenv("FAIRNB_OFFLINE", "1")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("MPLCONFIGDIR", FONT_CACHE)
    monkeypatch.delenv("FAIRNB_DATA", raising=False)
    monkeypatch.setattr(
        law_file, "user_cache_path", lambda name: tmp_path / "cache" / name
    )


@pytest.fixture(scope="session")
def compas():
    return fairnb.load("compas")


@pytest.fixture
def loan_table():
    rng = np.random.default_rng(0)
    man = rng.random(600) < 0.6
    income = rng.normal(0.7 * man, 1)
    repaid = income + 0.5 * man + rng.normal(0, 1, 600) > 0.4
    return pd.DataFrame(
        {
            "sex": np.where(man, "man", "woman"),
            "income": income,
            "age": rng.integers(18, 70, 600),
            "purpose": rng.choice(["car", "home", "study"], 600),
            "repaid": np.where(repaid, "yes", "no"),
        }
    )


@pytest.fixture
def describe_loans():
    def describe(table, **changes):
        settings = {
            "name": "Loans",
            "outcome": "repaid",
            "favorable": "yes",
            "group": "sex",
            "privileged": "man",
            "features": ["income", "age", "purpose"],
        }
        return fairnb.Dataset.from_frame(table, **settings | changes)

    return describe


@pytest.fixture
def loans(loan_table, describe_loans):
    return describe_loans(loan_table)


@pytest.fixture
def write_loans(tmp_path):
    """Saves a table and its description; a key set to None is left out."""

    def write(table, folder="own", **changes):
        keys = {
            "path": "loans.csv",
            "outcome": "repaid",
            "favorable": "yes",
            "group": "sex",
            "privileged": "man",
            "features": ["income", "age", "purpose"],
        } | changes
        path = tmp_path / folder / "loans.toml"
        path.parent.mkdir(exist_ok=True)
        table.to_csv(path.with_suffix(".csv"), index=False)
        path.write_text(
            "".join(
                f"{key} = {json.dumps(value)}\n"
                for key, value in keys.items()
                if value is not None
            )
        )
        return path

    return write
