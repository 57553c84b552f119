"""The versions of the models that come with the app.

Evidence holds only for the model that earned it. So a project whose live model has another version
starts again with a new one (services/learning/upgrading.py). New weights are noticed by their
hash. Any other change that alters results must raise a number here.
"""

import hashlib
from functools import cache
from importlib.resources import files

from reviewapp.schema.fields import Kind

# Raise when a file gives other words or another embedding: its decoding, the OCR, the backbone.
CONTENT_VERSIONS = {Kind.DOCUMENTS: 3, Kind.IMAGES: 1}
# Raise when the same content gives other values, scores or features.
RULE_VERSIONS = {Kind.DOCUMENTS: 2, Kind.IMAGES: 2}
WEIGHTS = {Kind.DOCUMENTS: "documents.safetensors", Kind.IMAGES: "elog.safetensors"}


def model_version(kind: Kind | str) -> str:
    kind = Kind(kind)
    return f"{CONTENT_VERSIONS[kind]}.{RULE_VERSIONS[kind]}-{_hash_of(WEIGHTS[kind])}"


@cache
def _hash_of(name: str) -> str:
    return hashlib.sha256((files("worker") / "weights" / name).read_bytes()).hexdigest()[:12]
