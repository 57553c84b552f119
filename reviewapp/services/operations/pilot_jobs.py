"""Running the pilots that admins start on a page, with the `pilot` command in a scratch folder."""

import json
import logging
import shutil
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from reviewapp.models import LabelledUpload
from reviewapp.project.children import SUPERVISED, own_command, scratch_environment
from reviewapp.services.common.errors import Refused
from reviewapp.services.intake import staging
from reviewapp.services.operations import pilot

log = logging.getLogger(__name__)

PILOT = LabelledUpload.Use.PILOT
MOST_ATTEMPTS = 3
MOST_SECONDS = 12 * 60 * 60
REFUSAL = "CommandError: "
FAULT = "The pilot met an error; the worker's log has the details."


def has_work() -> bool:
    return staging.waiting(PILOT).exists()


def run_next() -> None:
    delete_scratch_folders()
    if not (upload := staging.claim(PILOT)):
        return
    try:
        if upload.attempts >= MOST_ATTEMPTS:
            raise Refused(f"The worker stopped {MOST_ATTEMPTS} times while it ran this pilot.")
        staging.finish(upload, result=_run(upload))
    except Refused as problem:
        staging.finish(upload, error=str(problem))
    except OSError as error:
        staging.finish(upload, error=f"The worker could not run the pilot: {error.strerror}.")
    finally:
        staging.release(upload)
        delete_scratch_folders()


def delete_scratch_folders() -> None:
    """Those of pilots that are not running, whether they ended or were killed."""
    folders = list((settings.DATA_DIR / "pilots").glob("*"))
    running = {str(pk) for pk in staging.claimed().values_list("pk", flat=True)}
    for folder in folders:
        if folder.name not in running:
            shutil.rmtree(folder, ignore_errors=True)


def _run(upload: LabelledUpload) -> object:
    """Returns the pilot's summary."""
    project = upload.project
    scratch = settings.DATA_DIR / "pilots" / str(upload.pk)
    shutil.rmtree(scratch, ignore_errors=True)  # an earlier attempt's
    folder, out = _copy_files(upload, scratch / "files"), scratch / "results.jsonl"
    out.touch()
    (definition := scratch / "definition.json").write_text(json.dumps(pilot.definition_of(project)))
    arguments = [f"--project={project.slug}", f"--definition={definition}"]
    arguments.append(f"--summary={scratch / 'summary.json'}")
    if upload.date_order:
        arguments.append(f"--date-order={upload.date_order}")
    _follow(upload, own_command("pilot", *arguments, f"--out={out}", str(folder)), out)
    results = [json.loads(line) for line in out.read_bytes().splitlines()]
    staging.note(upload, [f"{each['file']}: {each['error']}" for each in results if each["error"]])
    return json.loads((scratch / "summary.json").read_bytes())


def _copy_files(upload: LabelledUpload, target: Path) -> Path:
    """Returns the folder that holds the table."""
    for staged in upload.files.all():
        (path := target / staged.path).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(staging.content_of(staged))
        _report(upload, 0)
    return (target / staging.table_of(upload).path).parent


def _follow(upload: LabelledUpload, command: list[str], out: Path) -> None:
    """Run the command to its end, and count the results that it has written."""
    environment = scratch_environment(out.with_name("data")) | {SUPERVISED: "1"}
    said, done = out.with_name("log.txt"), 0
    deadline = time.monotonic() + MOST_SECONDS
    with (
        said.open("wb") as errors,
        out.open("rb") as results,
        subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.PIPE,  # it stops when this closes, even if the worker is killed
            stdout=subprocess.DEVNULL,
            stderr=errors,
        ) as process,
    ):
        try:
            while process.returncode is None:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(2)
                done += results.read().count(b"\n")
                _report(upload, done)
                if time.monotonic() > deadline:
                    raise Refused("This is too long for the page. Use the `pilot` command.")
        finally:
            process.kill()
    if process.returncode:
        text = said.read_text(errors="replace")
        log.error("Pilot %s ended with status %s: %s", upload.pk, process.returncode, text[-4000:])
        raise Refused(text.partition(REFUSAL)[2].strip() or FAULT)


def _report(upload: LabelledUpload, done: int) -> None:
    if not staging.renew(upload, done=done):
        raise Refused("The pilot was stopped.")
