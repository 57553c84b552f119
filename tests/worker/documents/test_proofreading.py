import pytest

from worker.documents.fields.proofreading import proofread


@pytest.mark.parametrize(
    ("read", "mended"),
    [
        ("OAK HARDWAKE", "OAK HARDWARE"),
        ("Leve1 2, Oak Ma11", "Level 2, Oak Mall"),
        ("Oak Son. Bhd.", "Oak Sdn. Bhd."),
        ("7501O Paris", "75010 Paris"),
    ],
)
def test_a_look_alike_in_a_common_word_is_mended(read, mended):
    assert proofread(read, [0.95] * len(read)) == mended


@pytest.mark.parametrize(
    "name", ["Hart & Son", "Oak Stationers", "Oak Pte Ltd", "Meier GmbH", "B2B 7-Up"]
)
def test_a_name_that_only_resembles_a_common_word_stays(name):
    assert proofread(name, [0.95] * len(name)) == name


def test_a_text_layer_is_never_changed():
    assert proofread("OAK HARDWAKE", [1.0] * 12) == "OAK HARDWAKE"
