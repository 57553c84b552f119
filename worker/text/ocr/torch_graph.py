"""Runs an ONNX file in torch. It knows the operators of the two OCR networks, as they use them.

Images of different widths can share a batch and still give what each gives alone: every operator
that looks along a row is kept from seeing the padding.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor
from torch.nn import functional

Attributes = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Step:
    operator: str
    inputs: list[str]
    output: str
    attributes: Attributes


class Graph:
    def __init__(self, file: Path, place: str) -> None:
        model = onnx.load(file)
        self.metadata = {entry.key: entry.value for entry in model.metadata_props}
        self.input, self.output = model.graph.input[0].name, model.graph.output[0].name
        self.constants = {
            each.name: _constant(numpy_helper.to_array(each), place)
            for each in model.graph.initializer
        }
        self.steps: list[Step] = []
        for node in model.graph.node:
            attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
            step = Step(node.op_type, list(node.input), node.output[0], attributes)
            if all(name in self.constants for name in step.inputs):
                given = [self.constants[name] for name in step.inputs]
                self.constants[step.output] = OPERATORS[step.operator](attributes, *given)
            else:
                self.steps.append(step)
        self.last_uses = {name: step for step in self.steps for name in step.inputs}

    @torch.inference_mode()
    def __call__(self, planes: Tensor, widths: Tensor | None = None) -> Tensor:
        """`widths` gives each image's own width, where the rest of its row is padding."""
        values: dict[str, Any] = self.constants | {self.input: planes}
        padding = None if widths is None else Padding(widths, planes.shape[3])
        # cuDNN keeps a plan for each shape, up to 2 GB of them, so only padded batches use it.
        # Its default, TF32, rounds to ten bits, which would read other words than the CPU does.
        with torch.backends.cudnn.flags(enabled=padding is not None, allow_tf32=False):
            for step in self.steps:
                given = [values[name] for name in step.inputs]
                values[step.output] = (padding.apply if padding else _apply)(step, given)
                for name in step.inputs:
                    if self.last_uses[name] is step:
                        values.pop(name, None)
        return values[self.output]


class Padding:
    """In the recogniser, the last axis of every tensor with four axes that is convolved, pooled,
    averaged or attended over runs along the line."""

    def __init__(self, widths: Tensor, padded_width: int) -> None:
        self.widths, self.padded_width = widths.view(-1, 1, 1, 1), padded_width
        self.masks: dict[int, Tensor] = {}

    def apply(self, step: Step, given: list[Any]) -> Any:
        first, *rest = given
        match step.operator:
            case "Conv" if rest[0].shape[3] > 1:
                first = self._filled(first, 0)
            case "MaxPool" | "Softmax" if first.ndim == 4:
                first = self._filled(first, -torch.inf)
            case "ReduceMean" if first.ndim == 4:
                mean = _apply(step, [self._filled(first, 0)])
                return mean * (self.padded_width / self.widths)
        return _apply(step, [first, *rest])

    def _filled(self, maps: Tensor, value: float) -> Tensor:
        if (columns := maps.shape[3]) not in self.masks:
            starts = torch.arange(columns, device=maps.device) * (self.padded_width // columns)
            self.masks[columns] = starts >= self.widths
        return maps.masked_fill(self.masks[columns], value)


def _apply(step: Step, given: list[Any]) -> Any:
    return OPERATORS[step.operator](step.attributes, *given)


def _constant(array: np.ndarray, place: str) -> Tensor | np.ndarray:
    """Shapes and scales stay on the host, since reading one from a GPU waits for all its work."""
    is_scales = array.shape in ((0,), (4,))  # as Resize takes them
    return array if array.dtype.kind == "i" or is_scales else torch.tensor(array, device=place)


def _padded(attributes: Attributes, maps: Tensor, value: float) -> tuple[Tensor, list[int]]:
    """The maps, and the padding that is left for torch to add on both sides."""
    if attributes.get("auto_pad") != b"SAME_UPPER":
        return maps, attributes["pads"][:2]
    down, across = (side - 1 for side in attributes["kernel_shape"])
    sides = across // 2, across - across // 2, down // 2, down - down // 2
    return functional.pad(maps, sides, value=value), [0, 0]


def _convolve(attributes: Attributes, maps: Tensor, kernel: Tensor) -> Tensor:
    maps, pads = _padded(attributes, maps, 0)
    return functional.conv2d(
        maps, kernel, None, attributes["strides"], pads, 1, attributes["group"]
    )


def _max_pool(attributes: Attributes, maps: Tensor) -> Tensor:
    maps, pads = _padded(attributes, maps, -torch.inf)
    return functional.max_pool2d(maps, attributes["kernel_shape"], attributes["strides"], pads)


def _normalise(
    attributes: Attributes, maps: Tensor, scale: Tensor, bias: Tensor, mean: Tensor, var: Tensor
) -> Tensor:
    return functional.batch_norm(maps, mean, var, scale, bias, eps=attributes["epsilon"])


def _concatenate(attributes: Attributes, *parts: Any) -> Any:
    join: Callable[..., Any] = torch.cat if isinstance(parts[0], Tensor) else np.concatenate
    return join(parts, attributes["axis"])


def _reshape(attributes: Attributes, data: Any, shape: np.ndarray) -> Any:
    return data.reshape([size or data.shape[axis] for axis, size in enumerate(shape.tolist())])


def _slice(attributes: Attributes, data: Any, *bounds: np.ndarray) -> Any:
    start, end, axis = (each.item() for each in bounds[:3])
    return data[(slice(None),) * axis + (slice(start, end),)]


# Each takes the node's attributes, then its inputs.
OPERATORS: dict[str, Callable[..., Any]] = {
    "Add": lambda _, x, y: x + y,
    "AveragePool": lambda a, x: functional.avg_pool2d(x, a["kernel_shape"], a["strides"]),
    "BatchNormalization": _normalise,
    "Concat": _concatenate,
    "Conv": _convolve,
    "ConvTranspose": lambda a, x, kernel: functional.conv_transpose2d(
        x, kernel, None, a["strides"]
    ),
    "Div": lambda _, x, y: x / y,
    "Erf": lambda _, x: x.erf(),
    "GlobalAveragePool": lambda _, x: x.mean((2, 3), keepdim=True),
    "HardSigmoid": lambda a, x: (a["alpha"] * x + a["beta"]).clamp(0, 1),
    "Identity": lambda _, x: x,
    "MatMul": lambda _, x, y: x @ y,
    "MaxPool": _max_pool,
    "Mul": lambda _, x, y: x * y,
    "Pow": lambda _, x, y: x**y,
    "ReduceMean": lambda a, x: x.mean(a["axes"], keepdim=True),
    "Relu": lambda _, x: x.relu(),
    "Reshape": _reshape,
    "Resize": lambda _, x, region, by: functional.interpolate(x, scale_factor=by[2:].tolist()),
    "Shape": lambda _, x: np.array(x.shape),
    "Sigmoid": lambda _, x: x.sigmoid(),
    "Slice": _slice,
    "Softmax": lambda a, x: x.softmax(a["axis"]),
    "Sqrt": lambda _, x: x.sqrt(),
    "Squeeze": lambda a, x: x.squeeze(*a["axes"]),
    "Sub": lambda _, x, y: x - y,
    "Transpose": lambda a, x: x.permute(a["perm"]),
    "Unsqueeze": lambda a, x: np.expand_dims(x, a["axes"]),
}
