import csv
import gzip
import json
import random
from xml.etree import ElementTree

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from benchmarks.support.splits import elog_split
from tests.worker.papers.generated import picture, png, tagged_sentence
from worker.images import backbone
from worker.papers import bert
from worker.reproduction import elog, tagging
from worker.reproduction.corpora import Corpus, read_corpus
from worker.reproduction.coverage import calibrate, calibrated, tagged
from worker.reproduction.results import Result


@pytest.fixture
def data(tmp_path):
    """Laid out like the public sets, with their oddities."""
    rng = random.Random(0)
    for name in ("wnut17", "gmb", "elog"):
        (tmp_path / name).mkdir()
    for file in ("wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"):
        sentences = ["\n".join(map("\t".join, tagged_sentence(rng))) for _ in range(80)]
        (tmp_path / "wnut17" / file).write_text("\n\t\n".join(sentences) + "\n\n")
    with gzip.open(tmp_path / "gmb/ner_dataset.csv.gz", "wt", encoding="cp1252") as file:
        csv.writer(file).writerow(["Sentence #", "Word", "POS", "Tag"])
        for number in range(200):
            for at, (word, tag) in enumerate([*tagged_sentence(rng), ("…", "O")]):
                csv.writer(file).writerow([f"Sentence: {number}" * (not at), word, "NN", tag])
    labels, sources = ["file,labels"], ["file,repo"]
    for seed in range(48):
        pixels, truth = picture(seed)
        (tmp_path / f"elog/{seed}.png").write_bytes(png(pixels))
        labels.append(f"{seed}.png,{'Plot' if truth['Red'] else 'Diagram'}")
        sources.append(f"{seed}.png,lab/{seed // 2}")
    (tmp_path / "elog/labels.csv").write_text("\n".join(labels))
    (tmp_path / "elog/sources.csv").write_text("\n".join(sources))
    return tmp_path


def reproduce(data, words, cache="cache"):
    experiment, *flags = words.split()
    call_command("reproduce", experiment, data, *flags, out=data / "out", cache=data / cache)
    rows = [json.loads(line) for line in (data / "out").read_text().splitlines()]
    return [row | {"cpu_seconds": None} for row in rows]


def test_ner_is_seeded_and_resumes(data, monkeypatch, capsys):
    words = "ner --tagger cnn-char --epochs 10"
    rows = reproduce(data, words)
    assert len({(row["dataset"], row["threshold"], row["alpha"]) for row in rows}) == 12
    assert all(min(row["tec_word"], row["tec_model"]) > 0.9 for row in rows)
    assert all(row["error_word"] == row["error_model"] == 0 for row in rows)
    assert "*0.384*" in capsys.readouterr().out
    assert reproduce(data, f"{words} --dataset gmb", "another cache") == rows[6:]
    monkeypatch.delattr(tagging, "train")
    assert reproduce(data, words) == rows


def test_the_published_settings_and_word_vectors_train(data, model_folder):
    (data / "vectors").write_text("by " + " ".join(["0.5"] * 300))
    flags = f"--published --seeds 1 --epochs 12 --vectors {data / 'vectors'} --dataset wnut17"
    tiny = model_folder / "bert-base-cased"
    rows = reproduce(data, f"ner --tagger cnn-char --tagger bert --bert {tiny} {flags}")
    assert [row["tagger"] for row in rows[::6]] == ["cnn-char", "bert"]
    assert rows[0]["tec_word"] > 0.9


def test_the_encoder_is_fine_tuned_above_its_frozen_layers(data, monkeypatch):
    train, taggers = tagging.train, []
    monkeypatch.setattr(
        tagging,
        "train",
        lambda *given, **named: taggers.append(train(*given, **named)) or taggers[0],
    )
    row = reproduce(data, "ner --tagger bert --dataset wnut17 --epochs 12")[0]
    assert row["at_thesis_error"]["dev"]["chosen"][0]["coverage"] > 0.8
    pretrained = bert.Bert("roberta-base", 7).model.encoder.layer[6].output.dense.weight
    [tuned] = taggers[0].bert_top.layers
    assert 0 < (tuned.output.dense.weight.cpu() - pretrained).abs().max() < 0.02


def test_only_hindsight_sets_its_threshold_on_the_measured_words():
    train = [[("the", "O")]] * 2
    parts = {"held-out": [[("a", "B-geo"), ("b", "O")]], "test": [[("c", "B-geo"), ("d", "B-geo")]]}
    corpus = Corpus("made", {"train": train, **parts}, ["O", "B-geo"])
    chances = np.array([[0.1, 0.9], [0.3, 0.7]])
    result = Result({part: tagged(corpus, part, chances) for part in parts})
    assert result.chosen("test", 0.1).coverage == 0.5
    assert result.in_hindsight("test", 0.1).coverage == 1


def test_ensemble_reports_each_label_and_plots(data, monkeypatch):
    monkeypatch.setattr(backbone, "embed", lambda images: np.zeros((1, 1536), "float32"))
    rows = reproduce(data, f"ensemble --members 5 --side 20 --epochs 15 --plots {data}")
    assert len(rows) == 3 * 8
    learned = [row for row in rows if row["label"] == "Plot" and row["model"] != "default"]
    assert [row["f1"] for row in learned] == [1, 1]
    for name in ("self-confidence.svg", "member-scores.svg"):
        assert len(ElementTree.parse(data / name).findall("{*}g")) == 3


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("ner --tagger gru", "bilstm-char"),
        ("ner --epochs 0", "--epochs"),
        ("ner --members 3", "not for ner"),
        ("ner --vectors nowhere", "nowhere"),
        ("ensemble --side 8", "at least 17"),
    ],
)
def test_a_mistake_is_named(data, words, message):
    with pytest.raises(CommandError, match=message):
        reproduce(data, words)


def test_no_sentence_or_word_is_lost(data):
    sizes = {name: len(part) for name, part in read_corpus(data, "wnut17").parts.items()}
    assert sizes["train"] + sizes["held-out"] == sizes["dev"] == sizes["test"] == 80
    gmb = read_corpus(data, "gmb")
    words = [word for part in gmb.parts for word in gmb.words(part)]
    assert words.count("None") == words.count("…") == 200


def test_the_unseen_images_are_those_that_the_shipped_model_has_not_seen():
    for repository in map(str, range(200)):
        assert (elog.lot_of(repository) < elog.TEST_SHARE) == (elog_split(repository) == "test")


def test_wc_trusts_a_wrong_rare_word_and_the_probability_learns_not_to():
    train = [[("the", "O"), ("Oslo", "B-geo")]] * 50
    dev = [[("Oslo", "B-geo"), ("Blorp", "O")]] * 50
    corpus = Corpus("made", {"train": train, "dev": dev}, ["O", "B-geo"])
    words = tagged(corpus, "dev", np.tile([0.4, 0.6], (100, 1)))
    assert words.confusion(words.word(), 0.85, corpus.tags) == [[0, 50], [0, 0]]
    scores = calibrated(calibrate(words), words)
    found = words.accept(scores, words.threshold_for(scores, 0.1))
    assert (found.coverage, found.error) == (1, 0)
