"""Folds and seeds in, a tidy DataFrame out."""

from typing import TYPE_CHECKING

from fairnb.lazy import exports

if TYPE_CHECKING:
    from fairnb.experiments.feature_sets import column_scorer
    from fairnb.experiments.fit_warnings import noting_warning
    from fairnb.experiments.measures import (
        METRICS,
        group_codes,
        measure,
        measure_thresholds,
    )
    from fairnb.experiments.own_models import load_model
    from fairnb.experiments.roster import (
        Contender,
        Roster,
        boosted,
        fit_roster,
        fit_rosters,
        jointly,
        subsample,
        train_adversaries,
    )
    from fairnb.experiments.runs import Fold, Rows, compare, run
    from fairnb.experiments.splits import Split, holdout, kfold, random_parts
    from fairnb.experiments.summaries import (
        Estimate,
        by_seed,
        change,
        estimate,
        paired_change,
    )
    from fairnb.experiments.sweeps import sweep

# So that a chapter waits only for the models that it uses.
__all__, __getattr__, __dir__ = exports(__name__)
