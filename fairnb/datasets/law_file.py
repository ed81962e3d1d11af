"""Find, fetch and verify paper 1's law school file, which is not bundled."""

import hashlib
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

import numpy as np
import pandas as pd
from platformdirs import user_cache_path

from fairnb import consulted, own_rows

FILE_NAME = "bar_pass_prediction.csv"
URL = f"https://storage.googleapis.com/lawschool_dataset/{FILE_NAME}"
# In the paper's order, which its experiment on feature sets depends on.
FEATURES = [
    "gender",
    "lsat",
    "ugpa",
    "zfygpa",
    "DOB_yr",
    "zgpa",
    "fam_inc",
    "parttime",
    "tier",
    "index6040",
]
COLUMNS = ["race", *FEATURES, "pass_bar", "bar1"]
ROWS = 22_407
FINGERPRINT = (
    "ba9ecb77f95a7311bd3943c6613ada51d497d5796c5c25f8c3a832a6e9b5beb5"
)
TIMEOUT_SECONDS = 10
RETRIES = 3
STAND_IN = "law-first-try"
# Set in a build's kernels, so that they do not each try the download.
_TRIED = "FAIRNB_LAW_TRIED"

HOW_TO_GET_IT = (
    f"save {URL} in a folder, and set the environment variable FAIRNB_DATA "
    "to that folder"
)
STAND_IN_NOTICE = (
    "> **This page ran on another edition of LAW.** The paper's file was not "
    "available, so *LAW (first try)* stands in. Published LAW numbers are "
    "not checked, and findings are judged on this edition. To use the "
    f"paper's, {HOW_TO_GET_IT}.\n\n"
)


class DataUnavailableError(ValueError):
    """A data set that is not bundled is neither on disk nor reachable."""


@dataclass(frozen=True)
class Edition:
    """Which law school file a build's notebooks will find.

    Attributes:
        name: The data set's name.
        environment: Variables that make every notebook find the same one.
        notice, advice: For the book's pages and the terminal, if it stands in.
    """

    name: str
    environment: dict[str, str]
    notice: str = ""
    advice: str = ""
    stands_in_for: ClassVar[str] = "law"


def find_edition(datasets: list[str] | None = None) -> Edition:
    """Try the download once, unless a run's `datasets` do without LAW."""
    tried = {_TRIED: "1"}
    if datasets and "law" not in datasets:
        return Edition("none", tried)
    try:
        folder = os.fspath(locate().resolve().parent)
    except DataUnavailableError as error:
        advice = (
            f"LAW ran on the bundled edition, {STAND_IN}, so its published "
            f"numbers are not checked. {error}"
        )
        environment = tried | {"FAIRNB_DATA": ""}
        return Edition(STAND_IN, environment, STAND_IN_NOTICE, advice)
    return Edition("law", tried | {"FAIRNB_DATA": folder})


def fingerprint(table: pd.DataFrame) -> str:
    """A hash of the values, whatever the line ends or number format."""
    numbers = table.assign(
        gender=table["gender"].map({"female": 0, "male": 1}),
        bar1=table["bar1"].map({"F": 0, "P": 1}),
    )
    thousandths = np.rint(numbers.astype(float).fillna(-999).to_numpy() * 1000)
    return hashlib.sha256(thousandths.astype("<i8").tobytes()).hexdigest()


def read_law_file() -> pd.DataFrame:
    """The file's rows, once their content has been verified."""
    return _read_verified(consulted.file(locate()))


def locate() -> Path:
    """The file in FAIRNB_DATA, or in the cache, downloading it if need be."""
    if consulted.variable(own_rows.BUNDLED_ONLY):
        raise DataUnavailableError("This class works on the bundled LAW.")
    reasons = []
    if folder := consulted.variable("FAIRNB_DATA"):
        path = Path(folder).expanduser() / FILE_NAME
        if path.is_file():
            return path
        reasons.append(f"FAIRNB_DATA names {folder}, which does not hold it")
    cached = user_cache_path("fairnb") / FILE_NAME
    if cached.is_file():
        return cached
    if os.environ.get("FAIRNB_OFFLINE", "") not in ("", "0"):
        reasons.append("FAIRNB_OFFLINE forbids the download")
    elif _TRIED in os.environ:
        reasons.append("the build did not download it")
    else:
        try:
            return _download(cached)
        except OSError as error:
            reasons.append(f"the download failed: {error}")
        except ValueError:
            reasons.append("the download had other content")
    raise DataUnavailableError(
        f"The paper's law school file is not here ({'; '.join(reasons)}). "
        f"To get it, {HOW_TO_GET_IT}."
    )


def _download(target: Path) -> Path:
    import requests
    from requests.adapters import HTTPAdapter, Retry

    # A machine with no network should not wait, so that is tried only twice.
    busy = [429, 500, 502, 503, 504]
    retry = Retry(
        RETRIES,
        connect=1,
        backoff_factor=0.5,
        status_forcelist=busy,
        raise_on_status=False,
    )
    with requests.Session() as session:
        session.mount(URL, HTTPAdapter(max_retries=retry))
        answer = session.get(URL, timeout=TIMEOUT_SECONDS)
    answer.raise_for_status()
    target.parent.mkdir(parents=True, exist_ok=True)
    # Only a whole, verified file may take its place in the cache.
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        partial = Path(folder) / FILE_NAME
        partial.write_bytes(answer.content)
        _read_verified(partial)
        partial.replace(target)
    return target


def _read_verified(path: Path) -> pd.DataFrame:
    problem = f"{path} is not the law school file that the paper used"
    remedy = f"Remove it, or replace it with {URL}."
    try:
        table = pd.read_csv(path, usecols=COLUMNS)[COLUMNS].dropna(how="all")
        found = fingerprint(table)
    except ValueError as error:
        raise ValueError(
            f"{problem}: it does not read as comma-separated text with the "
            f"expected columns in its first line ({error}). {remedy}"
        ) from None
    if len(table) != ROWS:
        raise ValueError(
            f"{problem}: it has {len(table):,} rows, not {ROWS:,}. {remedy}"
        )
    if found != FINGERPRINT:
        raise ValueError(f"{problem}: some of its values differ. {remedy}")
    return table
