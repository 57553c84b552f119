"""Rewrites the recogniser so that its large products run in eight bits, in half the CPU time.

ONNX Runtime's own quantiser keeps them as convolutions, which it runs slowly. Here they become
matrix products, and their inputs are scaled afresh for each line.
"""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnx
from onnx import ModelProto, NodeProto, helper, numpy_helper

# Two 1 × 1 convolutions around a GELU, and the layer that gives each class its score.
BLOCK = ["Conv", "Add", "Div", "Erf", "Add", "Mul", "Mul", "Conv", "Add"]
CLASSIFIER = ["MatMul", "Add", "Softmax"]
EXTRA_OPERATORS = "com.microsoft"

# Runs a model on a typical input, and returns the outputs that are named.
Trial = Callable[[bytes, list[str]], list[np.ndarray]]


def quantise(file: Path, trial: Trial) -> bytes:
    model = onnx.load(file)
    model.opset_import.append(helper.make_opsetid(EXTRA_OPERATORS, 1))
    constants = {each.name: numpy_helper.to_array(each) for each in model.graph.initializer}
    nodes = list(_as_products(_without_copies(model), constants))
    products = [node for node in nodes if node.op_type == "DynamicQuantizeMatMul"]
    inputs = [node.input[0] for node in products]
    in_floats = [each for node in nodes for each in _in_floats(node)]
    seen = trial(_saved(model, in_floats, constants, inputs), inputs)
    for node, values in zip(products, seen, strict=True):
        _, weights, scales, _, bias = node.input
        exact = constants[weights]
        constants[weights], constants[scales] = round_weights(exact)
        # Half of the rounding error is the same for every input, so the bias can take it back.
        mean = values.reshape(-1, len(exact)).mean(axis=0)
        constants[bias] = constants[bias] + mean @ (exact - constants[weights] * constants[scales])
    return _saved(model, nodes, constants, [model.graph.output[0].name])


def round_weights(weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bytes shaped (inputs, outputs), and a scale for each output.

    A CPU without VNNI adds the products of two neighbouring inputs in 16 bits. That cannot
    overflow while the sum of their two weights also fits in a byte.
    """
    largest = np.abs(np.vstack([weights, weights[::2] + weights[1::2]])).max(axis=0)
    scales = np.maximum(largest / 127, 1e-12, dtype=np.float32)
    return np.round(weights / scales).astype(np.int8), scales


def _without_copies(model: ModelProto) -> list[NodeProto]:
    nodes, originals = [], dict[str, str]()
    for node in model.graph.node:
        node.input[:] = [originals.get(name, name) for name in node.input]
        if node.op_type == "Identity" and node.output[0] != model.graph.output[0].name:
            originals[node.output[0]] = node.input[0]
        else:
            nodes.append(node)
    return nodes


def _as_products(nodes: list[NodeProto], constants: dict[str, np.ndarray]) -> Iterator[NodeProto]:
    def product(source: str, multiply: NodeProto, add: NodeProto, result: str) -> NodeProto:
        weights, scales, bias = (f"{result}/{part}" for part in ("weights", "scales", "bias"))
        matrix = constants[multiply.input[1]]
        constants[weights] = matrix[:, :, 0, 0].T if multiply.op_type == "Conv" else matrix
        constants[bias] = constants[add.input[1]].ravel()
        inputs = [source, weights, scales, "", bias]
        return helper.make_node("DynamicQuantizeMatMul", inputs, [result], domain=EXTRA_OPERATORS)

    while nodes:
        operators = [node.op_type for node in nodes[: len(BLOCK)]]
        if operators == BLOCK:
            block, nodes = nodes[: len(BLOCK)], nodes[len(BLOCK) :]
            source, result = block[0].input[0], block[-1].output[0]
            pixels, wide, active, narrow = (f"{result}/{step}" for step in range(4))
            yield helper.make_node("Transpose", [source], [pixels], perm=[0, 2, 3, 1])
            yield product(pixels, block[0], block[1], wide)
            yield helper.make_node("Gelu", [wide], [active], domain=EXTRA_OPERATORS)
            yield product(active, block[-2], block[-1], narrow)
            yield helper.make_node("Transpose", [narrow], [result], perm=[0, 3, 1, 2])
        elif operators[: len(CLASSIFIER)] == CLASSIFIER:
            multiply, add, *nodes = nodes
            yield product(multiply.input[0], multiply, add, add.output[0])
        else:
            node, *nodes = nodes
            yield node


def _in_floats(node: NodeProto) -> list[NodeProto]:
    if node.op_type != "DynamicQuantizeMatMul":
        return [node]
    (source, weights, _, _, bias), unbiased = node.input, f"{node.output[0]}/unbiased"
    return [
        helper.make_node("MatMul", [source, weights], [unbiased]),
        helper.make_node("Add", [unbiased, bias], node.output),
    ]


def _saved(
    model: ModelProto, nodes: list[NodeProto], constants: dict[str, np.ndarray], outputs: list[str]
) -> bytes:
    used = {name for node in nodes for name in node.input}
    graph = helper.make_graph(
        nodes,
        model.graph.name,
        model.graph.input,
        [helper.make_empty_tensor_value_info(name) for name in outputs],
        [numpy_helper.from_array(array, name) for name, array in constants.items() if name in used],
    )
    made = helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)
    made.metadata_props.extend(model.metadata_props)
    return made.SerializeToString()
