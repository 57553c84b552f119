"""The training loop, shared by the shipped weights and by each project's own."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from reviewapp.schema.fields import FieldType
from worker.documents.tagger.model import Tagger, head_name
from worker.documents.tagger.spans import span_log_probabilities
from worker.training.encoding import EncodedDocument

ROLE_WEIGHT = 0.15


def document_loss(tagger: Tagger, document: EncodedDocument) -> Tensor:
    """Any of the places that show the answer may take the probability."""
    length = len(document.allowed[FieldType.TEXT])
    vectors = tagger(document.windows, length)
    seen = vectors.detach().any(dim=1)
    loss = 0 * vectors[0, 0]
    for field, spans in document.targets.items():
        if tagger.knows(field):
            tags = tagger.heads[head_name(field)](vectors)
            allowed = document.allowed[field.type].to(seen.device) & seen
            present, absent = span_log_probabilities(tags, field.type, allowed)
            places = [start for start, _ in spans], [end - start - 1 for start, end in spans]
            # The cap keeps one wrong answer from outweighing a batch of right ones.
            surprise = -(present[places].logsumexp(0) if spans else absent)
            loss = loss + 8 * torch.log1p(surprise / 8)
    if document.roles is not None:
        roles = document.roles.to(seen.device)
        loss = loss + ROLE_WEIGHT * cross_entropy(tagger.roles(vectors), roles, reduction="sum")
    return loss


def batch_loss(tagger: Tagger, batch: list[EncodedDocument]) -> Tensor:
    return torch.stack([document_loss(tagger, document) for document in batch]).mean()


def train(
    tagger: Tagger,
    next_loss: Callable[[], Tensor],
    steps: int,
    rate: float,
    report: Callable[[float], object] = lambda loss: None,
) -> None:
    dense = [value for name, value in tagger.named_parameters() if not name.startswith("spelling")]
    optimizers = [
        torch.optim.AdamW(dense, rate, betas=(0.9, 0.98), weight_decay=0.05, fused=True),
        # Under Adagrad, a name that is seen once moves little and a common caption moves far.
        torch.optim.Adagrad(
            tagger.spelling.parameters(), 100 * rate, initial_accumulator_value=0.1
        ),
    ]
    schedules = [
        torch.optim.lr_scheduler.LambdaLR(
            optimizer,
            lambda step: min((step + 1) / (0.04 * steps + 1), 1, 1.5 * (1 - step / steps)),
        )
        for optimizer in optimizers
    ]
    tagger.train()
    for _ in range(steps):
        loss = next_loss()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(dense, 5.0)
        with torch.sparse.check_sparse_tensor_invariants(False):
            for optimizer, schedule in zip(optimizers, schedules, strict=True):
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
        report(loss.item())
    tagger.eval()
