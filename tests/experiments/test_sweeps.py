import io
import sys
import time
import warnings
from types import SimpleNamespace

import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from threadpoolctl import threadpool_info, threadpool_limits

from fairnb.experiments import Fold, compare, kfold, sweep, sweeps
from fairnb.experiments.feature_sets import column_scorer
from fairnb.methods import AdversarialDebiasing, Augmentation, logistic
from fairnb.metrics import FairnessWarning


def study(data):
    models = {
        "twins": Augmentation(logistic(), group="sex", share=0.5),
        "adversary": AdversarialDebiasing(group="sex", epochs=20, strength=1),
    }
    return compare(models, [data], kfold(2, seeds=2))


def test_a_warning_in_another_process_reaches_the_caller():
    def doubtful(number):
        warnings.warn(f"Doubt {number}.", FairnessWarning, stacklevel=1)
        return number

    with parallel_config(n_jobs=2), pytest.warns(FairnessWarning) as caught:
        assert sweep(doubtful, [(1,), (2,)]) == [1, 2]
    assert [str(w.message) for w in caught] == ["Doubt 1.", "Doubt 2."]


def test_a_dask_cluster_gives_the_same_numbers(loans):
    distributed = pytest.importorskip("distributed")
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
        ) as cluster,
        distributed.Client(cluster) as client,
        parallel_config(backend="dask"),
    ):
        spread = study(loans)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 0
    pd.testing.assert_frame_equal(spread, study(loans), check_exact=True)


@pytest.mark.parametrize("workers", [1, 2])
def test_calls_keep_their_order_and_get_one_thread(workers):
    def threads():
        return max(pool["num_threads"] for pool in threadpool_info())

    def late(wait, name):
        time.sleep(wait)
        return name, threads()

    with threadpool_limits(2), parallel_config("threading", n_jobs=workers):
        assert sweep(late, [(0.05, "a"), (0, "b")]) == [("a", 1), ("b", 1)]
        assert threads() == 2


@pytest.fixture
def slow_sweep(monkeypatch):
    monkeypatch.delenv("FAIRNB_PROGRESS", raising=False)
    monkeypatch.setattr(sweeps, "QUIET_SECONDS", 0)
    return lambda: sweep(abs, [[1], [2], [3]])


@pytest.mark.parametrize("terminal", [True, False])
def test_progress_shows_on_a_terminal_only(slow_sweep, monkeypatch, terminal):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    slow_sweep()
    assert ("0/3" in stream.getvalue()) is terminal


def test_a_notebooks_bar_is_no_stream_and_ends_empty(
    slow_sweep, monkeypatch, capsys
):
    shown = []

    def display(data, **_):
        shown.append(data["text/plain"])
        return SimpleNamespace(update=display)

    shell = SimpleNamespace(kernel=object())
    monkeypatch.setattr("IPython.get_ipython", lambda: shell)
    monkeypatch.setattr("IPython.display.display", display)
    slow_sweep()
    assert "0/3" in shown[0]
    assert shown[-1] == ""
    assert capsys.readouterr() == ("", "")
    shown.clear()
    monkeypatch.setenv("FAIRNB_PROGRESS", "0")
    slow_sweep()
    assert not shown


def test_scaling_once_scores_as_the_whole_baseline_does(compas):
    fold = Fold(compas.take(range(4000)), compas.take(range(4000, 6000)), 0, 0)
    score = column_scorer(fold)
    for columns in (["race"], ["priors_count", "race", "age"], [*compas.X]):
        pick = FunctionTransformer(lambda X, c=columns: X[c])
        expected = fold.score(make_pipeline(pick, logistic()))
        assert score(columns) == pytest.approx(expected, nan_ok=True)
