"""Models and fairness interventions, as scikit-learn estimators.

An intervention finds each row's group in a column of X, so that `Pipeline`,
`clone` and `cross_validate` need no extra arguments.
"""

from typing import TYPE_CHECKING

from fairnb.lazy import exports

if TYPE_CHECKING:
    from fairnb.methods.adversarial import AdversarialDebiasing
    from fairnb.methods.aif360_loader import import_aif360
    from fairnb.methods.augmentation import (
        Augmentation,
        augment,
        realism,
        twins,
    )
    from fairnb.methods.baseline import logistic
    from fairnb.methods.blind_threshold import BlindThreshold
    from fairnb.methods.boosting import BoostedTrees
    from fairnb.methods.frontier import (
        CRITERIA,
        Rule,
        largest_gap,
        search_frontier,
        search_minimum_rate,
        search_single_threshold,
        search_thresholds,
    )
    from fairnb.methods.group_thresholds import GroupThresholds
    from fairnb.methods.held_out import cross_validated_scores
    from fairnb.methods.reject_option import RejectOption, approve, search_band
    from fairnb.methods.reweighing import Reweighing
    from fairnb.methods.scorers import FairnessScorer
    from fairnb.methods.threshold import F1Threshold
    from fairnb.methods.unaware import Unaware

# So that `frontier` does not wait for scikit-learn.
__all__, __getattr__, __dir__ = exports(__name__)
