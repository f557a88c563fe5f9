"""A small neural network."""

from dataclasses import dataclass

import numpy as np

from microdash.core.classifiers.base import Classifier, gene_scales
from microdash.core.classifiers.rules import LikelihoodRule
from microdash.core.kernels.compiling import kernel
from microdash.core.pipeline import LearningSet
from microdash.core.turns import out_of_turn

_HIDDEN_NODES = 4
_STEPS = 100
_WEIGHT_DECAY = 0.01
_LEARNED = 0.01  # the mean probability left to wrong classes at which training stops early


@dataclass
class NetworkRule(LikelihoodRule):
    kind = "network"

    centre: np.ndarray
    scale: np.ndarray
    inner: np.ndarray  # hidden nodes x (genes + bias)
    outer: np.ndarray  # classes x (hidden nodes + bias)

    def scores(self, x: np.ndarray) -> np.ndarray:
        hidden = np.tanh((x - self.centre) / self.scale @ self.inner[:, :-1].T + self.inner[:, -1])
        return hidden @ self.outer[:, :-1].T + self.outer[:, -1]


class NeuralNetwork(Classifier):
    """One hidden layer of four nodes, on standardised genes."""

    id, title, family, position, effort = "nnet", "Neural network", "Others", 170, 60

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def train(self, learn: LearningSet) -> NetworkRule:
        centre, scale = gene_scales(learn.x)
        inputs = np.column_stack([(learn.x - centre) / scale, np.ones(len(learn.y))])
        rng = np.random.default_rng(learn.seed)
        inner = rng.normal(0, inputs.shape[1] ** -0.5, (_HIDDEN_NODES, inputs.shape[1]))
        outer = rng.normal(0, 0.5, (learn.classes, _HIDDEN_NODES + 1))
        with out_of_turn():
            _descend(inputs, learn.y, inner, outer)
        return NetworkRule(centre, scale, inner, outer)


@kernel
def _step(weights: np.ndarray, state: np.ndarray) -> None:
    """Resilient backpropagation: each weight's stride grows while its gradient keeps its sign."""
    gradient, previous, stride = state[0], state[1], state[2]
    for i in range(weights.shape[0]):
        for j in range(weights.shape[1]):
            slope = gradient[i, j] + _WEIGHT_DECAY * weights[i, j]
            if slope * previous[i, j] < 0:
                stride[i, j], slope = stride[i, j] * 0.5, 0.0
            else:
                stride[i, j] = min(stride[i, j] * 1.2, 1.0)
            weights[i, j] -= stride[i, j] * ((slope > 0) - (slope < 0))
            gradient[i, j], previous[i, j] = 0.0, slope


@kernel
def _descend(inputs: np.ndarray, y: np.ndarray, inner: np.ndarray, outer: np.ndarray) -> None:
    """Lower the cross-entropy, changing the weights in place."""
    width, classes = inputs.shape[1], len(outer)
    inner_state, outer_state = np.zeros((3, _HIDDEN_NODES, width)), np.zeros((3, classes, _HIDDEN_NODES + 1))
    inner_state[2], outer_state[2] = 0.02, 0.02
    hidden, output = np.empty(_HIDDEN_NODES + 1), np.empty(classes)
    hidden[_HIDDEN_NODES] = 1
    for _ in range(_STEPS):
        doubt = 0.0
        for i in range(len(y)):
            for node in range(_HIDDEN_NODES):
                total = 0.0
                for g in range(width):
                    total += inner[node, g] * inputs[i, g]
                hidden[node] = 1 - 2 / (1 + np.exp(2 * total))  # tanh, several times faster
            odds = 0.0
            for k in range(classes):
                total = 0.0
                for node in range(_HIDDEN_NODES + 1):
                    total += outer[k, node] * hidden[node]
                output[k] = np.exp(total)
                odds += output[k]
            for k in range(classes):
                output[k] = output[k] / odds - (k == y[i])
                for node in range(_HIDDEN_NODES + 1):
                    outer_state[0, k, node] += output[k] * hidden[node]
            doubt -= output[y[i]]
            for node in range(_HIDDEN_NODES):
                blame = 0.0
                for k in range(classes):
                    blame += output[k] * outer[k, node]
                blame *= 1 - hidden[node] ** 2
                for g in range(width):
                    inner_state[0, node, g] += blame * inputs[i, g]
        if doubt < _LEARNED * len(y):
            return
        _step(inner, inner_state)
        _step(outer, outer_state)
