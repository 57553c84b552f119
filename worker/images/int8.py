"""Eight-bit linear layers, which nearly halve a transformer's cost on a CPU."""

import warnings

import torch
from torch import nn
from torch.ao.quantization import per_channel_dynamic_qconfig, quantize_dynamic


class Int8Linear(nn.Module):
    """Scales each token by itself first.

    torch uses one scale for a whole tensor, and SigLIP has a few tokens so large that they
    would leave the others almost no bits.
    """

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.bias = layer.bias
        layer.register_parameter("bias", None)
        self.product = quantize_dynamic(nn.Sequential(layer), {"0": per_channel_dynamic_qconfig})

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        scale = tokens.abs().amax(-1, keepdim=True).clamp_(min=1e-6)
        return self.product(tokens / scale).mul_(scale).add_(self.bias)


def quantise(model: nn.Module) -> None:
    """Swap every linear layer in place, where this build of torch can run eight-bit ones."""
    engines = torch.backends.quantized.supported_engines
    if not {"x86", "fbgemm"} & set(engines):
        return
    with warnings.catch_warnings(
        action="ignore"
    ):  # torch is pinned, and says that this API will go
        for parent in list(model.modules()):
            for name, child in list(parent.named_children()):
                if isinstance(child, nn.Linear):
                    setattr(parent, name, Int8Linear(child))
