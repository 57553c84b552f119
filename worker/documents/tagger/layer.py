"""One layer of the tagger: a pre-norm transformer block that takes an additive attention bias.

transformers has such a block, but importing it would add three seconds to every command.
"""

from collections import OrderedDict

from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.k_proj, self.v_proj, self.q_proj, self.out_proj = (
            nn.Linear(width, width) for _ in range(4)
        )

    def forward(self, tokens: Tensor, bias: Tensor) -> Tensor:
        queries, keys, values = (
            project(tokens).unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for project in (self.q_proj, self.k_proj, self.v_proj)
        )
        mixed = scaled_dot_product_attention(queries, keys, values, bias)
        return self.out_proj(mixed.transpose(1, 2).flatten(2))


class Block(nn.Module):
    """Stored weights go by these attributes' names."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.self_attn = Attention(width, heads)
        self.layer_norm1, self.layer_norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        widen, narrow = nn.Linear(width, 2 * width), nn.Linear(2 * width, width)
        self.mlp = nn.Sequential(OrderedDict(fc1=widen, relu=nn.ReLU(), fc2=narrow))

    def forward(self, tokens: Tensor, bias: Tensor) -> Tensor:
        tokens = tokens + self.self_attn(self.layer_norm1(tokens), bias)
        return tokens + self.mlp(self.layer_norm2(tokens))
