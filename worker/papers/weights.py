"""Safetensors files whose metadata says which model they are. Reading that needs no torch."""

import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from reviewapp.schema.architectures import DEFAULT

if TYPE_CHECKING:
    from torch import Tensor


def to_bytes(architecture: str, tensors: Mapping[str, "Tensor"], **details: object) -> bytes:
    import safetensors.torch

    small = {
        name: (value.half() if value.is_floating_point() else value).cpu().contiguous()
        for name, value in tensors.items()
    }
    metadata = {"architecture": architecture, "details": json.dumps(details)}
    return safetensors.torch.save(small, metadata)


def architecture_of(weights: bytes | None) -> str:
    return _metadata(weights).get("architecture", DEFAULT) if weights else DEFAULT


def details_of(weights: bytes) -> dict[str, Any]:
    return json.loads(_metadata(weights)["details"])


def _metadata(weights: bytes) -> dict[str, str]:
    """The library reads metadata only from a path, and stored files may have none."""
    size = int.from_bytes(weights[:8], "little")
    return json.loads(weights[8 : 8 + size]).get("__metadata__", {})
