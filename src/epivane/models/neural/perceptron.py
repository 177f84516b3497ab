"""The nonlinear autoregression: one hidden layer on the lags."""

from jax import Array
from numpy.random import Generator

from epivane.models.neural.layers import DenseStack, Dropout
from epivane.models.neural.models import Narnn
from epivane.models.neural.network import Head, Network, Shape, flat
from epivane.models.neural.windows import Windows


class Perceptron(Network):
    hidden: DenseStack
    head: Head

    def __init__(self, model: Narnn, shape: Shape, rng: Generator) -> None:
        self.hidden = DenseStack([shape.window * shape.past, model.units], model.activation, rng)
        self.head = Head(model.units, model, shape, rng)

    def __call__(self, windows: Windows, drop: Dropout) -> Array:
        return self.head(drop(self.hidden(flat(windows.past))), windows.static, windows.ahead)
