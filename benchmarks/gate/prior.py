"""Rebuilds the shipped prior from dev splits, generated documents and elog's train split."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from uuid import uuid4

from benchmarks.gate import images
from benchmarks.support.document_sets import labelled_documents
from reviewapp.confidence.probability import OFFSETS, PRIOR_FILE, Features, Model, fit_from
from reviewapp.schema.builtin import BUILTIN_PROJECTS, DOCUMENT_FIELDS
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import Kind
from reviewapp.schema.readings import AnsweredDocument

GENERATED, GENERATED_WEIGHT = 200, 0.3
HISTORY = 150  # answered documents that a project with known vendors starts from
# Other people's documents are less like the training data than these are, so the log odds shrink.
MODESTY = 0.9
CAUTION = 0.2

Answer = tuple[Features, bool]  # and whether the value was right


def answers_to(
    documents: Sequence[AnsweredDocument], history: Sequence[AnsweredDocument] = ()
) -> list[Answer]:
    """Imports the history and then the documents into a new project, through the services."""
    from reviewapp.models import Outcome
    from reviewapp.services.intake import uploads
    from reviewapp.services.projects import definitions, live_versions
    from reviewapp.services.scoring import claims, pipeline
    from worker import engine

    names = dict.fromkeys(name for document in documents for name in document.answers)
    specs = [DOCUMENT_FIELDS[name] for name in names]
    project = definitions.create(uuid4().hex, Kind.DOCUMENTS, specs)
    extractor, ids = live_versions.live(project), []
    for document in (*history, *documents):
        file, content = io.BytesIO(uuid4().bytes), Content(document.text)
        item, _ = uploads.add_file(project, "document", file, known_answers=document.answers)
        raw = {extractor: engine.predict(content, specs, None)}
        if claim := claims.take(Kind.DOCUMENTS):
            pipeline.store(claim, project.pk, {item.pk: (content, raw)})
        ids.append(item.pk)
    judged = Outcome.objects.filter(item__in=ids[len(history) :])
    return [(features, not wrong) for features, wrong in judged.values_list("features", "wrong")]


def real_answers(data: Path, cache: Path) -> Iterator[Answer]:
    """Each receipt is weighed twice: in a new project, and in one that knows many vendors."""
    for name in ("receipts-travel", "receipts-sroie"):
        train, dev = (
            [each.example for each in labelled_documents(data, name, cache / "text", [split])]
            for split in ("train", "dev")
        )
        yield from answers_to(dev)
        yield from answers_to(dev, train[-HISTORY:])


def generated() -> list[AnsweredDocument]:
    """Scanned with up to twice the noise that the tagger was trained on."""
    from worker.synthetic.documents import make_document
    from worker.synthetic.scanning import scan

    documents = []
    for seed in range(1_000, 1_000 + GENERATED):
        slug = ("receipts", "invoices", "invoices")[seed % 3]
        made = make_document(slug, seed, flaws=0.025)
        names = [spec.name for spec in BUILTIN_PROJECTS[slug][2] if spec.name in made.answers]
        text = scan(made.sheet, seed, seed % 5 / 2).text
        documents.append(AnsweredDocument(text, {name: made.answers[name] for name in names}))
    return documents


def fit_prior(sources: Sequence[str], answers: Iterable[Answer], weights: Sequence[float]) -> Model:
    """Each source gets coefficients of its own, as a field would."""
    features, right = zip(*answers, strict=True)
    while True:
        model = fit_from(Model({}, {}), sources, features, right, weights)
        # A signal is evidence for a value. One that few errors turn the other way is left out.
        whole = {name: size + model.fields[sources[0]][name] for name, size in model.shared.items()}
        backwards = {name for name, size in whole.items() if "signal_" in name and size < 0}
        if not backwards:
            return model
        features = tuple({name: row[name] for name in row.keys() - backwards} for row in features)


def modest(*parts: dict[str, float]) -> dict[str, float]:
    return {name: round(MODESTY * sum(part[name] for part in parts), 3) for name in parts[0]}


def for_documents(data: Path, cache: Path) -> Model:
    real, made_up = list(real_answers(data, cache)), answers_to(generated())
    sources = ["real"] * len(real) + ["generated"] * len(made_up)
    weights = [1.0] * len(real) + [GENERATED_WEIGHT] * len(made_up)
    model = fit_prior(sources, real + made_up, weights)
    shared = modest(model.shared, model.fields["real"])
    return Model(shared | {side: round(shared[side] - CAUTION, 3) for side in OFFSETS}, {})


def for_images(data: Path, cache: Path) -> Model:
    names, features, right = images.load(data, cache, "train").answers()
    model = fit_prior(names, zip(features, right.tolist(), strict=True), [1.0] * len(names))
    return Model(modest(model.shared), {name: modest(own) for name, own in model.fields.items()})


def rebuild(data: Path, cache: Path) -> None:
    models = {"documents": for_documents(data, cache), "images": for_images(data, cache)}
    saved = {kind: model.to_json() for kind, model in models.items()}
    PRIOR_FILE.write_text(json.dumps(saved, indent=1) + "\n", encoding="utf-8")
