"""Adversarial debiasing (Zhang, Lemoine and Mitchell, 2018), in NumPy.

aif360's needs TensorFlow, has no adversary for predictive parity, never
trains on fewer rows than a batch, and resets one model when a second is made.
"""

from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from itertools import accumulate, groupby, islice, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from fairnb.methods import networks
from fairnb.methods.baseline import Scaler
from fairnb.methods.bases import GroupedClassifier, as_table
from fairnb.metrics.counts import Array, Floats
from fairnb.metrics.inputs import listing
from fairnb.metrics.settings import check_choice, check_number

# The adversary must keep up with the predictor, or it teaches it nothing.
ADVERSARY_RATE = 0.3
# Small tables get extra epochs, so that they too are trained to the end.
MIN_STEPS = 300
# The share of steps before the predictor heeds the adversary. Pushed from its
# random start, it can settle on a rule that is fair and worse than a coin.
HEAD_START = 1 / 3
# A stack's limits, in bytes. One step's must stay in the processor's cache.
MOST_IN_A_STEP = 2**20
MOST_IN_A_STACK = 2**25


class _Task(NamedTuple):
    """A model that awaits its predictor, and the rows to train that on."""

    model: "AdversarialDebiasing"
    features: Floats
    label: Array
    group: Array

    def shape(self) -> tuple[int, ...]:
        """Its rows, inputs and groups, which a whole stack must share."""
        return *self.features.shape, len(self.model.groups_)


@dataclass(eq=False, repr=False, kw_only=True)
class AdversarialDebiasing(GroupedClassifier):
    """Train a predictor to be right, and to leave an adversary guessing.

    Features are standardized by the training rows.

    Args:
        group: The column of X that holds the group.
        criterion: The gap to close: `"statistical_parity"`,
            `"equalized_odds"` or `"predictive_parity"`.
        aware: Whether the predictor may use the group, as in aif360. Without
            it, new rows need no group, but closing a gap can cost nearly all
            of the accuracy.
        strength: How much fooling the adversary counts. 0 turns it off.
        hidden: ReLU units in the hidden layer; 0 for a logistic predictor.
        dropout: The share of hidden units dropped in each step.
        epochs: Passes over the rows. By default 50, or more if that makes
            fewer than 300 steps.
        batch_size: Rows per step, at most.
        learning_rate: The first step's size; it falls evenly to zero. By
            default 0.02, divided by the square root of `hidden`, since a
            wider network would outrun the adversary.
        favorable: The label that counts as approval, as in `evaluate`.
            Predictive parity needs it. Otherwise it only sets which way a
            hidden layer's random start leans.
        random_state: The seed of the starting weights, batches and dropout.
    """

    group: Any
    criterion: str = "equalized_odds"
    aware: bool = True
    strength: float = 10.0
    hidden: int = 0
    dropout: float = 0.2
    epochs: int | None = None
    batch_size: int = 128
    learning_rate: float | None = None
    favorable: Any = None
    random_state: int | None = None

    def fit(self, X: Any, y: Any) -> Self:
        task = self._prepare(X, y)
        self._train([task])
        self._warn_if_useless(self._logit(task.features) > 0, task.label)
        return self

    def fit_copies(
        self, trainings: Iterable[tuple[Any, Any, int | None]]
    ) -> Iterator[Self]:
        """Yield a fitted copy for each `(X, y, random_state)`, in order.

        Each is what `fit` would give, and warns as it is yielded. Neighbors
        of one shape train together, which on small tables is much faster.
        """
        tasks = (self._seeded(seed)._prepare(X, y) for X, y, seed in trainings)
        for shape, alike in groupby(tasks, _Task.shape):
            while stack := list(islice(alike, self._stack_size(*shape))):
                self._train(stack)
                for model, features, label, _ in stack:
                    model._warn_if_useless(model._logit(features) > 0, label)
                    yield model

    def predict_proba(self, X: Any) -> Floats:
        inputs = self._inputs(self._new_rows(X))
        score = expit(self._logit(_with_ones(self.scaler_.transform(inputs))))
        both = np.column_stack([1 - score, score])
        return both if self.favorable_column_ else both[:, ::-1]

    def predict(self, X: Any) -> Array:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def _seeded(self, random_state: int | None) -> Self:
        model = copy(self)
        model.random_state = random_state
        return model

    def _prepare(self, X: Any, y: Any) -> _Task:
        """Learn all that there is to learn but the predictor."""
        self._check_settings()
        y, X = self._learn_labels(X, y), as_table(X)
        codes, favorable = self._learn_groups(X), self.favorable
        if favorable is None and self.criterion != "predictive_parity":
            favorable = self.classes_[1]
        favored = self._learn_favorable(y, favorable).astype(int)
        # A column for each group, in an order that their names do not set.
        # Of two groups, one column says all.
        ranked = np.argsort(np.bincount(codes, favored) / np.bincount(codes))
        self.shown_ = ranked[1:] if len(ranked) == 2 else ranked
        self.columns_ = [c for c in X.columns.tolist() if c != self.group]
        inputs = self._inputs(X)
        self.scaler_ = Scaler().set_output(transform="default")
        features = _with_ones(self.scaler_.fit_transform(inputs))
        return _Task(self, features, favored, codes)

    def _inputs(self, X: pd.DataFrame) -> Floats:
        """The features, and the group if the predictor may see it."""
        is_feature = [name != self.group for name in X.columns.tolist()]
        others = X.take(np.flatnonzero(is_feature), axis=1)
        if others.columns.tolist() != self.columns_:
            raise ValueError(
                f"X has the features {listing(others)}, but the training "
                f"rows had {listing(self.columns_)}, in that order."
            )
        inputs = others.to_numpy(float, na_value=np.nan)
        if unusable := (~np.isfinite(inputs)).any(axis=1).sum():
            raise ValueError(
                f"X has an infinite or missing value in {unusable:,} rows."
            )
        if not self.aware:
            return inputs
        member = self._group_codes(X)[:, None] == self.shown_
        return np.hstack([inputs, member])

    def _logit(self, features: Floats) -> Floats:
        return self.predictor_.forward(features[None])[0].ravel()

    def _precision(self) -> np.dtype:
        # A hidden layer's matrix products take half as long in single
        # precision, which is also what TensorFlow trains in.
        return np.dtype(np.float32 if self.hidden else np.float64)

    def _stack_size(self, rows: int, inputs: int, groups: int) -> int:
        batch = min(rows, self.batch_size)
        step = batch * (inputs + self.hidden + groups) + inputs * self.hidden
        most = min(MOST_IN_A_STEP / step, MOST_IN_A_STACK / (rows * inputs))
        return max(int(most / self._precision().itemsize), 1)

    def _train(self, stack: list[_Task]) -> None:
        """Give each task's model its predictor."""
        models, features, labels, groups = zip(*stack, strict=True)
        rows, inputs, n_groups = stack[0].shape()
        rngs = [np.random.default_rng(model.random_state) for model in models]
        X = np.concatenate(features, dtype=self._precision())
        label, group = np.concatenate(labels), np.concatenate(groups)
        start = [networks.glorot(inputs - 1, self.hidden, r) for r in rngs]
        predictor = networks.Predictor(np.array(start, X.dtype), self.hidden)
        adversary = networks.Adversary(self.criterion, n_groups, len(stack))
        learner, rival = map(
            networks.Adam, (predictor.parameters, adversary.parameters)
        )
        batches = -(-rows // self.batch_size)
        epochs = self.epochs or max(50, -(-MIN_STEPS // batches))
        rate = self.learning_rate or 0.02 / (self.hidden or 1) ** 0.5
        for batch in _batches(rows, batches, epochs, rngs):
            x, y = X.take(batch, axis=0), label.take(batch)
            logit, layer = predictor.forward(x, *self._dropout(x, rngs))
            error = (expit(logit) - y[:, None]) / batch.shape[1]
            gradient = predictor.backward(x, layer, error)
            remaining = 1 - learner.steps / (epochs * batches)
            if self.strength:
                heeded, member = remaining < 1 - HEAD_START, group.take(batch)
                own, slope = adversary.assess(logit, y, member, heeded)
                rival.step(own, ADVERSARY_RATE * remaining)
                if slope is not None:
                    hiding = predictor.backward(x, layer, slope)
                    hiding *= self._push(gradient, hiding)
                    gradient -= hiding
            learner.step(gradient, rate * remaining)
        for model, trained in zip(models, predictor.parameters, strict=True):
            alone = np.array([trained])
            model.predictor_ = networks.Predictor(alone, self.hidden)

    def _push(self, own: Floats, adversary: Floats) -> Floats | float:
        """How much of the adversary's gradient the predictor's own loses."""
        # Predictive parity can be had by refusing a whole group, and with the
        # projection nothing would hold the predictor back from that.
        if self.criterion == "predictive_parity":
            return self.strength
        # aif360 projects each tensor alone, which leaves the intercept (a
        # tensor of one number) nothing to learn from.
        length = np.vecdot(adversary, adversary) + np.finfo(own.dtype).tiny
        return (np.vecdot(own, adversary) / length + self.strength)[:, None]

    def _dropout(
        self, x: Floats, rngs: list[np.random.Generator]
    ) -> tuple[Array | bool, float]:
        if not (self.hidden and self.dropout):
            return True, 1.0
        kept = np.empty((len(x), x.shape[1] * self.hidden), bool)
        least = round(self.dropout * 2**16)
        for own, rng in zip(kept, rngs, strict=True):
            # Sixteen random bits to a unit cost far less than a float.
            bits = rng.bit_generator.random_raw(-(-len(own) // 4))
            np.greater_equal(bits.view(np.uint16)[: len(own)], least, out=own)
        return kept.reshape(len(x), -1, self.hidden), 1 / (1 - self.dropout)

    def _check_settings(self) -> None:
        check_choice("criterion", self.criterion, networks.CLUES)
        check_number("strength", self.strength, 0)
        check_number("dropout", self.dropout, 0, 0.99)
        check_number("hidden", self.hidden, 0, whole=True)
        check_number("batch_size", self.batch_size, 2, whole=True)
        if self.learning_rate is not None:
            check_number("learning_rate", self.learning_rate, 1e-9)
        if self.epochs is not None:
            check_number("epochs", self.epochs, 1, whole=True)


def _with_ones(scaled: Floats) -> Floats:
    """Row by row in memory, with a last column of ones for the biases."""
    features = np.ones((len(scaled), scaled.shape[1] + 1))
    features[:, :-1] = scaled
    return features


def _batches(
    rows: int, batches: int, epochs: int, rngs: list[np.random.Generator]
) -> Iterator[Array]:
    """Each step's rows for each network, in their tables laid end to end."""
    sizes = map(len, np.array_split(np.arange(rows), batches))
    spans = list(pairwise([0, *accumulate(sizes)]))
    for _ in range(epochs):
        order = np.arange(len(rngs) * rows).reshape(-1, rows)
        for own, rng in zip(order, rngs, strict=True):
            rng.shuffle(own)
        for start, end in spans:
            yield order[:, start:end]
