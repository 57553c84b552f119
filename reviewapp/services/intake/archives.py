"""Opening a ZIP, within limits."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from reviewapp.schema.limits import MAX_FILE_BYTES
from reviewapp.schema.values import clean_text
from reviewapp.services.common.errors import Refused, TooLarge
from reviewapp.services.intake import listings

MOST_FILES = 10_000
MOST_BYTES = 2 * 2**30  # unpacked
# Folders, and the second entry that macOS adds for everything, are listed but are not files.
MOST_ENTRIES = 4 * MOST_FILES + 100
MOST_DIRECTORY_BYTES = 16 * 2**20
ENTRY_SIGNATURE = b"PK\x01\x02"
BULK_FROM = 20
ENCRYPTED = 0x1
DAMAGED = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
TABLE_NOT_READ = "Its labels were not read. An admin can import them on the project's Overview."


def is_archive(name: str) -> bool:
    return name.lower().endswith(".zip")


def too_many_files() -> TooLarge:
    return TooLarge(f"This is over the limit of {MOST_FILES:,} files in a ZIP or labelled folder.")


class Archive:
    """A ZIP that is within the limits."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            ZipFile(cast(IO[bytes], _DirectoryLimit(file)))
            self.zip = ZipFile(file)
        except DAMAGED as error:
            raise Refused("This is not a ZIP file, or it is cut off.") from error
        members = (each for each in self.zip.infolist() if not each.filename.endswith(("/", "\\")))
        listed = [(listings.inner_path(member.filename), member) for member in members]
        labels = listings.label_files([path for path, _ in listed])
        self.tables = [each for each in listed if each[0] in labels]
        others = (each for each in listed if each[0] not in labels)
        self.files = [each for each in others if not listings.is_side_file(each[0])]
        self.hidden = listings.hidden_files(path for path, _ in listed)
        self._check_size()

    def _check_size(self) -> None:
        """Stated sizes can be trusted: zipfile reads no further than they say."""
        if not self.files:
            raise Refused(" ".join(["This ZIP holds no files to read.", *self.hidden[:3]]))
        if len(self.files) + len(self.tables[1:]) > MOST_FILES:
            raise too_many_files()
        sizes = (member.file_size for _, member in self.files + self.tables)
        if sum(size for size in sizes if size <= MAX_FILE_BYTES) > MOST_BYTES:
            raise TooLarge(f"This ZIP unpacks to more than the limit of {MOST_BYTES // 2**30} GB.")

    def unpack(
        self, members: list[tuple[Path, ZipInfo]], take: Callable[[Path, IO[bytes]], object]
    ) -> list[str]:
        """Hand each member to `take`. A bad one fails alone; returns a sentence for each."""
        problems = []
        for path, member in members:
            try:
                with self._open(member) as content:
                    take(path, content)
            except Refused as problem:
                problems.append(f"{clean_text(str(path))}: {problem}")
            except DAMAGED:
                problems.append(f"{clean_text(str(path))}: This file is damaged in the ZIP.")
        return problems + self.hidden

    def _open(self, member: ZipInfo) -> IO[bytes]:
        if member.file_size > MAX_FILE_BYTES:
            raise TooLarge(f"This file is over the limit of {MAX_FILE_BYTES // 2**20} MB.")
        if member.flag_bits & ENCRYPTED:
            raise Refused("This file needs the ZIP's password. Unpack it first.")
        # zipfile unpacks the rarer methods with no bound on memory.
        if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise Refused("This file is packed by an unusual method. Zip it again with Deflate.")
        if is_archive(member.filename):
            raise Refused("A ZIP inside a ZIP is not opened. Add it on its own.")
        return self.zip.open(member)


class _DirectoryLimit:
    """A file to open with ZipFile, which reads a ZIP's list of entries in one call and then makes
    an object of each. This refuses a long list before that, whatever count the ZIP states."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.seek, self.tell = file, file.seek, file.tell

    def read(self, size: int = -1) -> bytes:
        if size > MOST_DIRECTORY_BYTES:
            raise too_many_files()
        data = self.file.read(size)
        if data.count(ENTRY_SIGNATURE) > MOST_ENTRIES:
            raise too_many_files()
        return data
