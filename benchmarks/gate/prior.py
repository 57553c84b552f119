"""Rebuilds the shipped prior from dev splits, generated documents and elog's train split."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from uuid import uuid4

from benchmarks.gate import images
from benchmarks.support.document_sets import labelled_documents
from reviewapp.confidence.probability import PRIOR_FILE, Features, Model, fit_from, prior
from reviewapp.schema.builtin import BUILTIN_PROJECTS, DOCUMENT_FIELDS
from reviewapp.schema.engine import Content
from reviewapp.schema.fields import FieldType, Kind
from reviewapp.schema.readings import AnsweredDocument

GENERATED, GENERATED_WEIGHT = 200, 0.3
HISTORY = 150  # answered documents that a project with known vendors starts from

# Set by judgement, for evidence that the dev splits hold little or none of. The fit starts here.
STARTS = {
    "absent_agreement": 1.5, "agreement": 1.5, "confirmed_id": 3.0, "habit_agreement": 2.5,
    "match": 2.6, "match_as_read": 0.3, "match_documents": 0.5, "rival_match": -2.0,
}  # fmt: skip

Answer = tuple[str, Features, bool]  # the field's name, and whether its value was right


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
    rows = judged.values_list("field__name", "features", "wrong")
    return [(name, features, not wrong) for name, features, wrong in rows]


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
        specs = [spec for spec in BUILTIN_PROJECTS[slug][2] if spec.type != FieldType.TABLE]
        names = [spec.name for spec in specs if spec.name in made.answers]
        text = scan(made.sheet, seed, seed % 5 / 2).text
        documents.append(AnsweredDocument(text, {name: made.answers[name] for name in names}))
    return documents


def rounded(model: Model) -> Model:
    """Not shrunk for caution: doubts that fall with later refits would outgrow their audits."""

    def short(part: dict[str, float]) -> dict[str, float]:
        return {name: small for name, size in part.items() if (small := round(size, 2))}

    return Model(short(model.shared), {name: short(own) for name, own in model.fields.items()})


def for_documents(data: Path, cache: Path) -> Model:
    """Generated documents count as one more field, so that they inform only what is shared."""
    real = list(real_answers(data, cache))
    made_up = [("generated", features, right) for _, features, right in answers_to(generated())]
    names, features, right = zip(*real, *made_up, strict=True)
    weights = [1.0] * len(real) + [GENERATED_WEIGHT] * len(made_up)
    model = rounded(fit_from(Model(STARTS, {}), names, features, right, weights))
    del model.fields["generated"]
    # No set that may be trained on has tables, so their coefficients are set by judgement.
    shipped = prior(Kind.DOCUMENTS).shared
    model.shared.update({name: size for name, size in shipped.items() if name.startswith("table_")})
    return model


def for_images(data: Path, cache: Path) -> Model:
    return rounded(fit_from(Model({}, {}), *images.load(data, cache, "train").answers()))


def rebuild(data: Path, cache: Path) -> None:
    models = {"documents": for_documents(data, cache), "images": for_images(data, cache)}
    saved = {kind: model.to_json() for kind, model in models.items()}
    PRIOR_FILE.write_text(json.dumps(saved, indent=1, sort_keys=True) + "\n", encoding="utf-8")
