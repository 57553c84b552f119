import shutil

from worker.papers import bert
from worker.papers.recipes import BERT_BASE


def test_a_download_is_kept_in_the_model_folder(model_folder, tmp_path, monkeypatch):
    download = tmp_path / f"models--{BERT_BASE.replace('/', '--')}" / "snapshots"
    shutil.copytree(model_folder / "bert-base-cased", download / bert.REVISIONS[BERT_BASE])
    monkeypatch.setenv("REVIEWAPP_MODEL_DIR", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert bert.Bert(BERT_BASE, 1).width == 64  # the tiny one
