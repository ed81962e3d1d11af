"""The files that ship in the package; scripts/bundle_data.py makes them."""

from pathlib import Path

import pandas as pd

from fairnb import consulted, own_rows


def bundled_path(name: str) -> Path:
    return Path(__file__).parent / "files" / f"{name}.csv.gz"


def read_bundled(name: str) -> pd.DataFrame:
    """Every row of a bundled file, before any preparation."""
    return own_rows.of(name, pd.read_csv(consulted.file(bundled_path(name))))
