import io
import struct
import tracemalloc

import pytest

from reviewapp.services.common.errors import TooLarge
from reviewapp.services.intake import archives, receiving
from tests.services.intake.test_files_in import zipped


def test_hidden_members_are_listed_and_litter_is_not(bills):
    members = {"./a.png": b"a", ".scans/b.png": b"b", ".scans/x/c.png": b"c", "d/.e.png": b"e"}
    members |= {".DS_Store": b"1", "__MACOSX/.scans/._b.png": b"2", "d/Thumbs.db": b"3"}
    found = receiving.add_archive(bills, archives.Archive(io.BytesIO(zipped(members))))
    assert len(found.added) == 1
    assert [(each.split(":")[0], each.split("so ")[1]) for each in found.problems] == [
        (".scans", "2 files were left out."),
        ("d/.e.png", "1 file was left out."),
    ]


@pytest.mark.parametrize("entries", [100_000, 1_000_000])
def test_a_long_list_of_members_is_refused_in_little_memory(entries):
    """The ZIP's own count says that there is one."""
    one = zipped({"a": b"1"})
    start, end = one.index(b"PK\x01\x02"), one.index(b"PK\x05\x06")
    directory = one[start:end] * entries
    closing = one[end : end + 12] + struct.pack("<L", len(directory)) + one[end + 16 :]
    file = io.BytesIO(one[:start] + directory + closing)
    tracemalloc.start()
    try:
        with pytest.raises(TooLarge):
            archives.Archive(file)
        assert tracemalloc.get_traced_memory()[1] < 10 * 2**20
    finally:
        tracemalloc.stop()
