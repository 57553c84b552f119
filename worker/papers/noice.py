"""The network of Leone's slides, as an ensemble and under Concrete Dropout."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import conv2d, max_pool2d

from worker.papers.dropout import Dropout

FILTERS = (16, 32)
DROPOUT = 0.1
SMALLEST_SIDE = 17  # which the convolutions and poolings bring down to one pixel
TEMPERATURE = 0.1  # of the Concrete distribution, as in Gal, Hron and Kendall (2017)
LENGTH_SCALE = 1e-2


class Members(nn.Module):
    """Several separately initialised networks, side by side in grouped convolutions."""

    def __init__(self, count: int, labels: int, side: int) -> None:
        super().__init__()
        first, second = FILTERS
        inputs = second * (((side - 2) // 3 - 2) // 3) ** 2
        self.count, self.dropout = count, Dropout(DROPOUT)
        self.first = _glorot((count * first, 3, 3, 3), 9 * (3 + first))
        self.second = _glorot((count * second, first, 3, 3), 9 * (first + second))
        self.dense = _glorot((count, inputs, labels), inputs + labels)
        self.first_bias = nn.Parameter(torch.zeros(count * first))
        self.second_bias = nn.Parameter(torch.zeros(count * second))
        self.dense_bias = nn.Parameter(torch.zeros(count, 1, labels))

    def forward(self, pixels: Tensor) -> Tensor:
        """Logits, members × images × labels, from bytes shaped images × side × side × 3."""
        return self.head(self.stem(pixels))

    def stem(self, pixels: Tensor) -> Tensor:
        # The permutation leaves the channels last in memory, where pooling is quickest.
        images = pixels.permute(0, 3, 1, 2) / 127.5 - 1
        return _pooled(conv2d(images, self.first), self.first_bias)

    def head(self, maps: Tensor) -> Tensor:
        maps = _pooled(conv2d(self.drop(maps, 0), self.second, groups=self.count), self.second_bias)
        flat = self.drop(maps, 1).reshape(len(maps), self.count, -1).transpose(0, 1)
        return torch.baddbmm(self.dense_bias, flat, self.dense)

    def drop(self, maps: Tensor, layer: int) -> Tensor:
        return self.dropout(maps)

    def penalty(self) -> Tensor | float:
        """What the loss over the whole training set gains besides its cross-entropy."""
        return 0.0

    def scores(self, pixels: Tensor, count: int) -> Tensor:
        """Images × labels × members."""
        return self(pixels).sigmoid().permute(1, 2, 0)


class ConcreteDropout(Members):
    """One network that learns its two dropout rates. Its scores come from random passes."""

    def __init__(self, labels: int, side: int) -> None:
        super().__init__(1, labels, side)
        self.rate_logits = nn.Parameter(torch.full((2,), DROPOUT).logit())

    def drop(self, maps: Tensor, layer: int) -> Tensor:
        if self.training:
            noise = torch.rand_like(maps)
        else:  # The same masks each time, so that an image always gets the same scores.
            fixed = torch.Generator().manual_seed(layer)
            noise = torch.rand(maps.shape, generator=fixed).to(maps.device)
        logit = self.rate_logits[layer]
        dropped = ((logit + noise.logit(1e-7)) / TEMPERATURE).sigmoid()
        return maps * (1 - dropped) / (1 - logit.sigmoid())

    def penalty(self) -> Tensor:
        """The paper's KL term: weight decay, less the entropy of each layer's masks."""
        rates = self.rate_logits.sigmoid()
        squares = torch.stack([self.second.square().sum(), self.dense.square().sum()])
        inputs = rates.new_tensor([self.second.shape[1], self.dense.shape[1]])
        entropy = -rates * rates.log() - (1 - rates) * (1 - rates).log()
        return (LENGTH_SCALE**2 * squares / (2 * (1 - rates)) - inputs * entropy).sum()

    def scores(self, pixels: Tensor, count: int) -> Tensor:
        passes = [self.head(maps.expand(count, -1, -1, -1))[0] for maps in self.stem(pixels)]
        return torch.stack(passes).sigmoid().mT


def _glorot(shape: tuple[int, ...], fans: int) -> nn.Parameter:
    """Keras's default, which the slides' network had."""
    limit = math.sqrt(6 / fans)
    return nn.Parameter(torch.empty(shape).uniform_(-limit, limit))


def _pooled(maps: Tensor, bias: Tensor) -> Tensor:
    """Bias and ReLU keep the order of values, so they can follow pooling, at a ninth the cost."""
    return (max_pool2d(maps, 3) + bias[:, None, None]).relu()
