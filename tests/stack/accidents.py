"""An engine with no models, on which a file's bytes say what goes wrong."""

import os
import re
import signal
import time

from django.conf import settings

from reviewapp.schema.engine import Content
from reviewapp.schema.readings import DocumentText, FieldReading, Preview

upset = []  # as with CUDA, the error lasts as long as the process


def fetch_models():
    pass


def batch_size(kind):
    return 8


def read(kind, files, previews, embed=True):
    if b"crash" in files:
        os.kill(os.getpid(), signal.SIGKILL)
    if b"bug" in files:
        raise ZeroDivisionError
    if b"upset the GPU" in files:
        upset.append(True)
    if upset:
        raise RuntimeError("CUDA error: device-side assert triggered")
    if b"spin" in files:
        re.match("(a+)+b", "a" * 99)  # in C code, where no other thread gets a turn
    if b"hang" in files:
        (settings.DATA_DIR / "hanging").touch()
        # In short steps, as real reading is: a signal that another thread takes ends no sleep.
        for _ in range(3_000):
            time.sleep(0.1)
    page = Preview(b"page", "image/png", 1, 1)
    return [Content(DocumentText([], [(1, 1)]), previews=[page]) for _ in files]


def predict(content, fields, weights):
    return {field.name: FieldReading(None, 0.5) for field in fields if field.type != "label"}
