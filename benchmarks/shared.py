"""What both sides of a race must do alike."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

# What is not timed has been done by the time that one of these is returned.
Call = Callable[[], Any]

BOUND = 0.05
RESAMPLES = {"n_boot": 1000, "random_state": 0}
FEWEST_COLUMNS = 3
MANY_SEEDS = 100


def spelled(group: np.ndarray, dtype: str | None) -> tuple[Any, Any]:
    """Two groups as codes or as words, and the privileged one."""
    if dtype is None:
        return group, 1
    return pd.Series(np.array(["women", "men"])[group], dtype=dtype), "men"
