"""A small layout transformer that tags each token for each field."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn

from reviewapp.schema.fields import FieldSpec
from worker.device import device
from worker.documents.tagger.features import LEVELS, TRAITS
from worker.documents.tagger.hashing import BUCKETS
from worker.documents.tagger.layer import Block
from worker.documents.tagger.windows import NEIGHBOURS, RELATIONS, Window

WEIGHTS = Path(__file__).parents[2] / "weights" / "documents.safetensors"
SPELLING_WIDTH, WIDTH, LAYERS, HEADS = 64, 128, 4, 4
# What else a token may be. Learning these helps the fields, and the checks need some of them.
ROLES = (
    "", "vendor", "address", "invoice_number", "date", "due_date", "subtotal", "tax", "total",
    "amount_due", "iban", "customer", "customer_address", "customer_iban", "other_number",
    "other_date", "purchase", "goods", "discount", "fee", "tax_line", "tax_base", "first_total",
    "rounding", "tip", "paid", "change", "previous", "vendor_tax_id", "customer_tax_id",
    "po_number", "description", "quantity", "price", "tax_rate", "tax_gross",
)  # fmt: skip
# What a caption may mean, in any language. These are keys of the generator's phrase files.
MEANINGS = (
    "", "invoice_title", "credit_title", "invoice_number", "date", "due_date", "other_date",
    "other_number", "po_number", "customer", "seller", "description", "quantity", "price", "amount",
    "subtotal", "net", "tax", "tax_total", "tax_included", "total", "due", "paid", "discount",
    "shipping", "tip", "rounding", "cash", "card", "change", "table_rate", "table_gross", "tax_id",
    "bank", "opening", "till", "closing", "trade",
)  # fmt: skip


def head_name(field: FieldSpec) -> str:
    """A field of another type is another field. Torch allows no dot in a module's name."""
    return f"{field.type}:{field.name}".replace(".", "·")


class Tagger(nn.Module):
    def __init__(self, head_names: Iterable[str] = ()) -> None:
        super().__init__()
        self.spelling = nn.EmbeddingBag(BUCKETS, SPELLING_WIDTH, mode="sum", sparse=True)
        self.meanings = nn.Linear(SPELLING_WIDTH, len(MEANINGS))
        self.meaning_vectors = nn.Linear(len(MEANINGS), SPELLING_WIDTH, bias=False)
        self.traits = nn.EmbeddingBag(TRAITS * LEVELS, WIDTH, mode="sum")
        self.context = nn.Linear((1 + NEIGHBOURS) * SPELLING_WIDTH, WIDTH)
        self.relations = nn.Parameter(torch.randn(LAYERS * HEADS, RELATIONS) * 0.02)
        self.layers = nn.ModuleList(Block(WIDTH, HEADS) for _ in range(LAYERS))
        self.norm = nn.LayerNorm(WIDTH)
        self.roles = nn.Linear(WIDTH, len(ROLES))
        self.heads = nn.ModuleDict()
        nn.init.normal_(self.spelling.weight, std=0.02)
        nn.init.normal_(self.traits.weight, std=0.03)
        nn.init.zeros_(self.meaning_vectors.weight)
        for name in head_names:
            self.add_head(name)

    def add_head(self, name: str) -> None:
        """Three tags for each token: it begins the value, it is inside it, it ends it."""
        head = nn.Linear(WIDTH, 3)
        nn.init.zeros_(head.weight)
        nn.init.constant_(head.bias, -1.0)
        self.heads[name] = head

    def knows(self, field: FieldSpec) -> bool:
        return head_name(field) in self.heads

    def forward(self, windows: list[Window], length: int) -> Tensor:
        """A vector for each token of the document; zeros for those in none of the windows."""
        place = self.relations.device
        positions = torch.cat([window.positions for window in windows]).to(place)
        vectors = torch.cat([self._encode(window, place) for window in windows])
        return vectors.new_zeros(length, WIDTH).index_copy(0, positions, vectors)

    def _encode(self, window: Window, place: torch.device) -> Tensor:
        count = len(window)
        hidden = self._embed(window, place)[None]
        # The factor lets the bias move as fast as the other weights under one learning rate.
        biases = (8 * self.relations).index_select(1, window.relations().flatten().to(place))
        for layer, bias in zip(
            self.layers, biases.view(LAYERS, 1, HEADS, count, count), strict=True
        ):
            hidden = layer(hidden, bias)
        return self.norm(hidden[0])

    def _embed(self, window: Window, place: torch.device) -> Tensor:
        counts, segments = window.hash_counts.to(place), window.segments.to(place)
        word_weights = counts.rsqrt()
        trait_weights = torch.ones(window.traits.shape, device=place)
        if self.training:
            # Hiding words, or kinds of evidence, keeps the tagger from leaning on any one.
            word_weights = word_weights * (torch.rand_like(word_weights) > 0.16 * torch.rand(()))
            trait_weights *= torch.rand(TRAITS, device=place) > 0.5 * torch.rand(()) ** 2
        words = self.spelling(
            window.hashes.to(place),
            counts.cumsum(0) - counts,
            word_weights.repeat_interleave(counts),
        )
        sizes = torch.bincount(segments)
        phrases = words.new_zeros(len(sizes) + 1, SPELLING_WIDTH).index_add(
            0, segments, words * sizes.rsqrt()[segments, None]
        )
        # What is learned about a caption in one language then holds for its translations.
        phrases = phrases + self.meaning_vectors(self.meanings(phrases).detach().softmax(1))
        around = torch.cat([words, phrases]).index_select(0, window.neighbours.flatten().to(place))
        traits = window.traits.to(place) + LEVELS * torch.arange(TRAITS, device=place)
        context = self.context(torch.cat([words, around.view(len(window), -1)], dim=1))
        return context + self.traits(traits, per_sample_weights=trait_weights)


def to_bytes(tagger: Tagger) -> bytes:
    return safetensors.torch.save({k: v.half().cpu() for k, v in tagger.state_dict().items()})


def from_bytes(data: bytes) -> Tagger:
    tensors = safetensors.torch.load(data)
    tagger = Tagger(sorted({key.split(".")[1] for key in tensors if key.startswith("heads.")}))
    tagger.load_state_dict(tensors)
    return tagger.eval()


@lru_cache(maxsize=8)
def loaded(data: bytes | None) -> Tagger:
    """A shared tagger, not to be trained. None is the shipped one."""
    return from_bytes(WEIGHTS.read_bytes() if data is None else data).to(device())
