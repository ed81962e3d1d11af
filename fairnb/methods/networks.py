"""The predictor, the adversary and the optimizer of adversarial debiasing.

Each is a stack: the first axis of every array runs over networks, which never
affect one another. On a batch this small the number of NumPy calls is what
costs time. So a network keeps its parameters in one flat row, and a step is a
handful of calls whatever its shape and however many networks take it.
"""

from typing import NamedTuple

import numpy as np

from fairnb.metrics.counts import Array, Floats

# The adversary sees expit(SHARPNESS * logit): close to the yes-or-no decision
# that the gaps are about, yet smooth enough to have a gradient.
SHARPNESS = 3.0
# How many inputs the adversary has, for each criterion that it can serve.
CLUES = {"statistical_parity": 2, "equalized_odds": 4, "predictive_parity": 2}


def glorot(inputs: int, hidden: int, rng: np.random.Generator) -> Floats:
    """One predictor's random start. A logistic model can start from zero."""
    if not hidden:
        return np.zeros(inputs + 1)
    weights = rng.uniform(-1, 1, inputs * hidden)
    output = rng.uniform(-1, 1, hidden)
    weights *= np.sqrt(6 / (inputs + hidden))
    output *= np.sqrt(6 / (hidden + 1))
    return np.concatenate([weights, np.zeros(hidden), output, [0]])


class Layer(NamedTuple):
    """What feeds the logits, which hidden units were open, and their boost."""

    values: Floats
    gate: Floats | None = None
    boost: float = 1.0


class Predictor(NamedTuple):
    """Logistic models, or ones with a hidden layer of ReLU units.

    X has the axes network, row and input. Its last input is a constant 1,
    whose weights are the biases. Logits and slopes are network by 1 by row.
    """

    parameters: Floats
    hidden: int

    def _parts(self, flat: Floats) -> tuple[Floats, Floats, Floats]:
        """Views of the hidden weights, the output's, and its intercept."""
        first = flat.shape[1] - self.hidden - 1
        return (
            flat[:, :first].reshape(len(flat), -1, self.hidden),
            flat[:, None, first:-1],
            flat[:, None, -1:],
        )

    def forward(
        self, X: Floats, kept: Array | bool = True, boost: float = 1.0
    ) -> tuple[Floats, Layer]:
        """The logits, and the layer that feeds them.

        Dropout uses only the units `kept`, and multiplies them by `boost`.
        """
        if not self.hidden:
            return self.parameters[:, None] @ X.mT, Layer(X)
        weights, output, intercept = self._parts(self.parameters)
        values = X @ weights
        gate = ((values > 0) & kept).astype(values.dtype)
        values *= gate
        logit = output @ values.mT * boost + intercept
        return logit, Layer(values, gate, boost)

    def backward(self, X: Floats, layer: Layer, slope: Floats) -> Floats:
        """The gradient of a loss whose slope in each logit is `slope`."""
        if layer.gate is None:
            return (slope @ X)[:, 0]
        gradient = np.empty_like(self.parameters)
        weights, output, intercept = self._parts(gradient)
        np.add.reduce(slope, axis=2, keepdims=True, out=intercept)
        slope = (slope * layer.boost).astype(gradient.dtype, copy=False)
        np.matmul(slope, layer.values, out=output)
        np.matmul(X.mT * slope, layer.gate, out=weights)
        weights *= self.parameters[:, None, -1 - self.hidden : -1]
        return gradient


class Adversary:
    """Guesses each row's group from what the criterion lets it see.

    - statistical parity: the decision.
    - equalized odds: the decision, and the label that it is compared within.
    - predictive parity: the label, among the approved. Its loss is taken
      relative to guessing from the group sizes among the approved, so that
      only what the label gives away counts.
    """

    def __init__(self, criterion: str, n_groups: int, stack: int) -> None:
        self.criterion = criterion
        clues = CLUES[criterion]
        self.parameters = np.zeros((stack, n_groups, clues))
        self._members = np.eye(n_groups)
        # Column y is what the label y shows.
        self._shown = np.array(
            [[1.0, 1], [-1, 1]] if clues == 2 else [[1.0, 0], [0, 1]] * 2
        )

    def assess(
        self, logit: Floats, label: Array, group: Array, heeded: bool = True
    ) -> tuple[Floats, Floats | None]:
        """Its gradient, and if `heeded` the slope of its loss in each logit.

        `label` and `group` are network by row.
        """
        # From -1, refused, to 1, approved.
        decision = np.tanh(SHARPNESS / 2 * logit, dtype=float)
        # One column per row: sums over clues or groups are then fast.
        seen = self._shown.take(label, axis=1).swapaxes(0, 1)
        member = self._members.take(group, axis=1).swapaxes(0, 1)
        if self.criterion == "equalized_odds":
            seen[:, 2:] *= decision
        elif self.criterion == "statistical_parity":
            seen[:, 1:] = decision
        guess = np.exp(self.parameters @ seen)
        guess /= np.add.reduce(guess, axis=1, keepdims=True)
        error = guess - member
        if self.criterion == "predictive_parity":
            emphasis = decision + (1 + 2e-12)
            total = np.add.reduce(emphasis, axis=2, keepdims=True)
            share = emphasis / total
            error *= share
        else:
            error /= logit.shape[2]
        gradient = error @ seen.mT
        if not heeded:
            return gradient, None
        if self.criterion == "predictive_parity":
            slope = _slope_in_share(share, guess, member) / total
        else:
            in_clue = self.parameters.mT @ error
            slope = in_clue[:, -1:]
            if self.criterion == "equalized_odds":
                slope = np.where(label[:, None], slope, in_clue[:, 2:3])
        return gradient, slope * (SHARPNESS / 2) * (1 - decision * decision)


def _slope_in_share(share: Floats, guess: Floats, member: Floats) -> Floats:
    """How each row's `share` of the approvals moves the adversary's loss."""
    by_size = share @ member.mT @ member
    right = np.add.reduce(guess * member, axis=1, keepdims=True)
    losses = np.log(by_size / right)
    loss = share @ losses.mT
    # When the label is no help to the adversary, there is nothing to hide.
    # Making its guesses worse still would only open the opposite gap.
    return (losses - loss) * (loss < 0)


class Adam:
    """The Adam optimizer, which updates `parameters` in place."""

    def __init__(self, parameters: Floats) -> None:
        self.parameters = parameters
        self.mean = np.zeros_like(parameters)
        self.square = np.zeros_like(parameters)
        self.steps = 0

    def step(self, gradient: Floats, rate: float) -> None:
        """Overwrites `gradient`, which saves filling new memory."""
        self.steps += 1
        # Both are kept as decaying sums. The corrections make them means.
        self.mean *= 0.9
        self.mean += gradient
        self.square *= 0.999
        self.square += np.square(gradient, out=gradient)
        rate *= 0.1 / (1 - 0.9**self.steps)
        rate *= ((1 - 0.999**self.steps) / 0.001) ** 0.5
        move = np.sqrt(self.square, out=gradient)
        move += 1e-8 / 0.001**0.5
        np.divide(self.mean, move, out=move)
        move *= rate
        self.parameters -= move
