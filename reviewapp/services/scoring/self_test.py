"""Telling a fault of the machine from a fault of one file, by reading a file known to be good."""

import re
from collections.abc import Sequence

from django.conf import settings

from reviewapp.models import Extractor, Project
from reviewapp.schema.engine import Content, Engine, EngineUnavailable
from reviewapp.schema.fields import Kind
from reviewapp.services.common import storage

SAMPLES = settings.ASSETS_DIR / "fixtures" / "samples"
GOOD_FILES = {Kind.DOCUMENTS: "receipts/*.png", Kind.IMAGES: "elog/*.png"}
GPU_ERROR = re.compile("cuda|cudnn|cublas", re.IGNORECASE)


class GpuFailed(EngineUnavailable):
    """After most CUDA errors, only a new process can use the GPU again."""


def check(engine: Engine, project: Project, extractors: Sequence[Extractor]) -> None:
    """Raises EngineUnavailable unless this process can run these models right now."""
    kind, specs = Kind(project.kind), [field.spec for field in project.fields.switched_on()]
    sample = min(SAMPLES.glob(GOOD_FILES[kind])).read_bytes()
    try:
        embed = any(each.needs_embedding for each in extractors)
        (content,) = engine.read(kind, [sample], False, embed)
        if isinstance(content, Content):
            for each in extractors:
                engine.predict(content, specs, storage.weights(each.weights))
    except EngineUnavailable:
        raise
    except Exception as error:
        cause = str(error).strip().partition("\n")[0][:200] or type(error).__name__
        fault = GpuFailed if GPU_ERROR.search(str(error)) else EngineUnavailable
        raise fault(f"The models fail even on a sample file: {cause}") from error
