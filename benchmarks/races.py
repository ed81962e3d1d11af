"""A call of ours against a peer's. No ratio is given unless they agree."""

import cProfile
import pstats
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from benchmarks import inputs, ours, theirs
from benchmarks.inputs import Given
from benchmarks.results import OUTPUT, Bench, Record, compared
from benchmarks.shared import BOUND, MANY_SEEDS, Call
from benchmarks.timing import time_call
from fairnb.metrics import counts

Check = Callable[[Any, Any, Given], None]


def within(tolerance: float) -> Check:
    def check(our: Any, their: Any, _: Given) -> None:
        np.testing.assert_allclose(our, their, rtol=0, atol=tolerance)

    return check


def as_accurate(our: Any, their: Any, given: Given) -> None:
    """Two networks from different random starts can agree no further."""
    truth = given["y"][given["n"] :]
    accuracy = [np.mean(decided == truth) for decided in (our, their)]
    np.testing.assert_allclose(*accuracy, rtol=0, atol=0.03)
    np.testing.assert_array_less(0.7, accuracy)


def never_less_accurate(our: Any, their: Any, given: Given) -> None:
    """At the bound that both were set, and at the gap that the peer left."""

    def judged(decided: Any) -> tuple[float, float]:
        table = counts.count(given["group"], given["truth"], decided, 2)
        gap = counts.gaps(table, privileged=1)["spd"][0]
        return counts.performance(table)["acc"], abs(gap)

    accuracy, left = judged(their)
    matched = ours.thresholds(**given, gap=left)()
    for decided, bound in [(our, BOUND), (matched, left)]:
        own, gap = judged(decided)
        if own < accuracy or gap > bound + 1e-12:
            raise AssertionError(f"{own, gap} against {accuracy, left}")


def as_accurate_at_its_gap(our: Any, their: Any, given: Given) -> None:
    """On new rows, where each side's gap strays from the bound by chance."""
    X, y, n = given["X"], given["y"], given["n"]

    def judged(decided: Any) -> tuple[float, float]:
        table = counts.count(X[n:, 0], y[n:], decided, 2)
        gap = counts.gaps(table, privileged=1)["spd"][0]
        return abs(gap), float(counts.performance(table)["acc"])

    fitted = ours.blind_model().fit(X[:n], y[:n])
    models = fitted.frontier(np.linspace(0, 2 * BOUND, 11))
    frontier = sorted(judged(model.predict(X[n:])) for model in models)
    for gap, accuracy in map(judged, (our, their)):
        reached = np.interp(gap, *np.transpose(frontier))
        if reached < accuracy - 0.005 or gap > 2 * BOUND:
            raise AssertionError(f"{reached} against {accuracy} at {gap}")


class Race(NamedTuple):
    """`call` names a function that both `ours` and `theirs` have."""

    work: str
    peer: str
    target: float
    call: str
    given: Callable[[], Given]
    check: Check = within(1e-10)

    def __call__(self, name: str, bench: Bench) -> Iterator[Record]:
        given = self.given()
        call = getattr(ours, self.call)(**given)
        our = time_call(call, bench.clock)
        their = bench.peers.time(
            getattr(theirs, self.call), given, bench.clock
        )
        self.check(our.answer, their.answer, given)
        row = compared(name, self.work, self.peer, self.target, our, their)
        if row["ratio"] < self.target:
            _write_profile(name, call)
        yield row


def _write_profile(name: str, call: Call) -> None:
    profile = cProfile.Profile()
    profile.runcall(call)
    (OUTPUT / "profiles").mkdir(exist_ok=True)
    with (OUTPUT / "profiles" / f"{name}.txt").open("w") as file:
        stats = pstats.Stats(profile, stream=file).strip_dirs()
        stats.sort_stats("cumulative").print_stats(30)


def _metrics(work: str, target: float, given: Callable[[], Given]) -> Race:
    return Race(work, "aif360", target, "five_metrics", given)


def _adversarial(rows: int, columns: int, target: float) -> Race:
    return Race(
        f"{rows:,} rows, {columns} features",
        "aif360 on TensorFlow",
        target,
        "adversarial",
        partial(inputs.features, rows, columns),
        as_accurate,
    )


def _spelled(dtype: str) -> Given:
    return inputs.decisions(MILLION) | {"dtype": dtype}


MILLION = 1_000_000
RACES = {
    "metrics-small": _metrics(
        "`evaluate`, 6,000 rows", 30, partial(inputs.decisions, 6000)
    ),
    "metrics-large": _metrics(
        "`evaluate`, a million rows", 30, partial(inputs.decisions, MILLION)
    ),
    "intervals": Race(
        "1,000 resamples, 6,000 rows",
        "fairlearn",
        5000,
        "intervals",
        partial(inputs.decisions, 6000),
        # Two sets of random resamples agree only roughly.
        within(0.005),
    ),
    "reject-option": Race(
        "Search, 1,500 rows",
        "aif360",
        1000,
        "reject_option",
        partial(inputs.scores, 1500),
    ),
    "adversarial-small": _adversarial(700, 57, 5),
    "adversarial-many": _adversarial(700, 57, 40)._replace(
        work=f"{MANY_SEEDS} seeds, 700 rows, 57 features",
        call="adversarial_many",
    ),
    "adversarial-large": _adversarial(30_000, 100, 3.5),
    "thresholds": Race(
        "Parity bound, 6,000 rows",
        "OxonFair",
        10,
        "thresholds",
        partial(inputs.scores, 6000),
        never_less_accurate,
    ),
    "blind": Race(
        "Blind parity, 6,000 rows, 20 features",
        "fairlearn",
        10,
        "blind",
        partial(inputs.proxies, 6000, 21),
        as_accurate_at_its_gap,
    ),
    "study": Race(
        "Feature-set size, 440 fits",
        "`cross_validate`, aif360",
        6,
        "study",
        partial(inputs.studies, seeds=2),
    ),
    "metrics-text-groups": _metrics(
        "A million rows, text", 2, partial(_spelled, "str")
    ),
    "metrics-categories": _metrics(
        "A million rows, categorical", 2, partial(_spelled, "category")
    ),
    "metrics-weights": _metrics(
        "A million rows, weighted", 2, partial(inputs.weighted, MILLION)
    ),
    "rates-50-groups": Race(
        "`rates`, a million rows",
        "fairlearn",
        2,
        "group_rates",
        partial(inputs.decisions, MILLION, groups=50),
    ),
}
