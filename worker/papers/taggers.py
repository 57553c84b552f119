"""The five taggers of Banik (2023), section 4.2, as one network with parts to choose."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm

from worker.papers.dropout import Dropout
from worker.papers.recipes import Recipe
from worker.papers.sentences import ALPHABET, LETTERS, Sentence, Vocabulary, spell

WORD_WIDTH, FEATURES, CHARACTER_WIDTH, CONTEXT_WIDTH = 300, 100, 50, 200
CONVOLUTIONS = 4  # with the two fully connected layers, the thesis's six
DROPOUT = 0.3


class Spelling(nn.Module):
    """The character CNN. Over one-hot letters, a kernel of 3 is a sum of three table rows."""

    def __init__(self, letters_only: bool) -> None:
        super().__init__()
        self.letters_only, self.alphabet = letters_only, LETTERS if letters_only else ALPHABET
        self.kernel = nn.EmbeddingBag(3 * self.alphabet, CHARACTER_WIDTH, mode="sum")
        nn.init.normal_(self.kernel.weight, std=0.1)

    def forward(self, words: list[str]) -> Tensor:
        device = self.kernel.weight.device
        rows = {word: row for row, word in enumerate(dict.fromkeys(words))}
        codes = spell(list(rows), self.letters_only)
        triples = codes.unfold(1, 3, 1) + self.alphabet * torch.arange(3)
        maps = self.kernel(triples.flatten(0, 1).to(device)).unflatten(0, (len(rows), -1))
        places = torch.tensor([rows[word] for word in words], device=device)
        return maps.max(dim=1).values.index_select(0, places)


class Convolutions(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.widen = nn.Linear(width, CONTEXT_WIDTH)
        self.blocks = nn.Sequential()
        for _ in range(CONVOLUTIONS):
            convolution = nn.Conv1d(CONTEXT_WIDTH, CONTEXT_WIDTH, 3, padding=1)
            normalise = nn.BatchNorm1d(CONTEXT_WIDTH)
            self.blocks.extend([convolution, nn.ReLU(), Dropout(DROPOUT / 2), normalise])

    def forward(self, features: Tensor) -> Tensor:
        return self.blocks(self.widen(features).mT).mT


class Recurrence(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.cells = nn.LSTM(width, CONTEXT_WIDTH // 2, batch_first=True, bidirectional=True)

    def forward(self, features: Tensor) -> Tensor:
        return self.cells(features)[0]


class Tagger(nn.Module):
    """Gives each word `softmaxes` separate choices among `tags` tags."""

    def __init__(
        self, recipe: Recipe, vocabulary: Vocabulary, softmaxes: int, tags: int, bert_width: int = 0
    ) -> None:
        super().__init__()
        self.recipe, self.vocabulary, self.shape = recipe, vocabulary, (softmaxes, tags)
        width = FEATURES * recipe.words + CHARACTER_WIDTH * recipe.characters
        if recipe.words:
            self.words = nn.Embedding(len(vocabulary), WORD_WIDTH, sparse=True)
            self.narrow = nn.Linear(WORD_WIDTH, FEATURES)
            nn.init.normal_(self.words.weight, std=0.03)
        if recipe.characters:
            self.characters = Spelling(recipe.letters_only)
        if recipe.fine_tune:
            from worker.papers.bert import Bert  # transformers is slow to import

            self.bert = Bert(recipe.bert, recipe.bert_layers)
            bert_width = self.bert.width
        if recipe.tuned_layers:
            from worker.papers.bert import UpperLayers

            self.bert_top = UpperLayers(recipe.bert, recipe.bert_layers, recipe.tuned_layers)
        if recipe.bert:
            self.project = nn.Linear(bert_width, CONTEXT_WIDTH)
            width += CONTEXT_WIDTH
        if recipe.context:
            self.context = {"cnn": Convolutions, "lstm": Recurrence}[recipe.context](width)
            width += CONTEXT_WIDTH
        self.dropout = Dropout(DROPOUT)
        self.hidden = nn.Linear(width, FEATURES)
        self.output = nn.Linear(FEATURES, softmaxes * tags)

    def forward(self, batch: Sequence[Sentence]) -> Tensor:
        """Logits, sentences × words × softmaxes × tags. The sentences are of one length."""
        features = self.dropout(self._features(batch))
        if self.recipe.context:
            features = torch.cat([features, self.dropout(self.context(features))], dim=2)
        return self.output(self.hidden(features).relu()).unflatten(2, self.shape)

    def _features(self, batch: Sequence[Sentence]) -> Tensor:
        device = self.output.weight.device
        words = [word for sentence in batch for word in sentence.words]
        given = [sentence.vectors for sentence in batch if sentence.vectors is not None]
        if self.recipe.fine_tune:
            given = self.bert([sentence.words for sentence in batch])
        vectors = torch.cat(given).to(device, torch.float32) if given else torch.zeros(())
        if self.recipe.tuned_layers:
            vectors = self.bert_top(vectors.unflatten(0, (len(batch), -1))).flatten(0, 1)
        parts = []
        if self.recipe.words:
            embedded = self.words(self.vocabulary.rows(words, self.training).to(device))
            parts.append(self.narrow(embedded if self.recipe.bert else embedded + vectors))
        if self.recipe.characters:
            parts.append(self.characters(words))
        if self.recipe.bert:
            parts.append(self.project(layer_norm(vectors, vectors.shape[1:])).relu())
        return torch.cat(parts, dim=1).unflatten(0, (len(batch), -1))
