import numpy as np
import pytest

from reviewapp.management.commands.work import processes
from reviewapp.schema.fields import Kind
from reviewapp.services import deletion
from reviewapp.services.common import jobs
from reviewapp.services.common.errors import Refused
from reviewapp.services.projects import definitions
from reviewapp.services.sight import index, messages, ranking
from reviewapp.services.sight.searching import nearest
from reviewapp.services.sight.serving import SearchWorker
from tests.factories import make_embedded
from tests.searching import embedding, search_worker
from worker import engine
from worker.images import descriptions

TRACE = "oscilloscope trace with ringing"


@pytest.mark.django_db(transaction=True)
def test_images_are_found_by_a_description_or_an_example_in_their_own_project(elog):
    others = [make_embedded(elog, embedding(seed)) for seed in range(4)]
    trace = make_embedded(elog, embedding(9, TRACE))
    elsewhere = definitions.create("other", Kind.IMAGES, [elog.fields.first().spec])
    foreign = make_embedded(elsewhere, embedding(9, TRACE))
    with search_worker():
        found = nearest(elog, description=TRACE)
        assert (found.ids[0], len(found.ids), found.note) == (trace.pk, 5, "")
        twin = make_embedded(elog, embedding(2) + 0.002)  # scored after the index was made
        assert set(nearest(elog, like=others[2].pk).ids[:2]) == {others[2].pk, twin.pk}
        among = [others[0].pk, twin.pk]
        assert nearest(elog, like=others[2].pk, among=among).ids == [twin.pk, others[0].pk]
        assert nearest(elog, like=twin.pk, among=[]).ids == []
        with pytest.raises(Refused, match="has no image"):
            nearest(elog, like=foreign.pk)


def test_the_index_follows_deletion_and_removal_without_being_asked(elog, monkeypatch):
    monkeypatch.setattr(index, "BLOCK_IDS", 2)
    kept, *gone = (make_embedded(elog, embedding(seed)) for seed in range(4))
    worker = SearchWorker(engine)

    def held():
        worker.rest_until = 0
        while worker.renew():
            pass
        blocks = (block for each in worker.indexes.values() for block in each.blocks.values())
        return [pk for block in blocks for pk in block.ids]

    assert len(held()) == 4
    for item in gone:
        deletion.delete(item.pk, force=True)
    assert held() == [kept.pk]
    elog.delete()
    assert held() == []


def test_scores_in_bytes_order_images_as_exact_ones_do():
    vectors = np.array([embedding(seed) for seed in range(300)])
    held = index.Index(0)
    held.blocks[0] = index.Block.of(np.arange(300), vectors)
    np.testing.assert_allclose(held.scores(vectors[7])[1], vectors @ vectors[7], atol=0.01)
    assert ranking.like(held, vectors[7], None)[0] == 7
    direction = vectors[8, :768] - vectors[:, :768].mean(axis=0)
    assert ranking.described(held, direction, None)[0] == 8


def test_each_reason_for_no_answer_is_named(elog, monkeypatch, tmp_path):
    with pytest.raises(Refused, match="work --queues search") as refusal:
        nearest(elog, description=TRACE)
    assert refusal.value.status == 503

    jobs.beat(jobs.SEARCH)  # and then it died
    monkeypatch.setattr(messages, "PATIENCE_SECONDS", 0)
    with pytest.raises(Refused, match="did not answer"):
        nearest(elog, description=TRACE)
    with messages.channel() as broker:  # its successor spends no time on the old question
        assert messages.answer_next(broker, pytest.fail)

    monkeypatch.setenv("REVIEWAPP_MODEL_DIR", str(tmp_path))
    descriptions._tokenizer.cache_clear()
    question = {"task": "search", "project": elog.pk, "among": None, "like": None}
    reply = SearchWorker(engine).answer(question | {"description": "never asked before"})
    assert "fetch_models" in reply["problem"]


@pytest.mark.parametrize(
    "asked",
    [{}, {"description": "x", "like": 1}, {"description": "x" * 301}, {"like": 10**30}],
)
def test_a_bad_question_is_refused_without_the_worker(elog, asked):
    with pytest.raises(Refused) as refusal:
        nearest(elog, **asked)
    assert refusal.value.status == 400


def test_search_never_shares_a_process_with_other_work():
    queues = [command[-1] for command in processes(["images", "search", "training"], 2)]
    assert queues == ["images,training", "images,training", "search"]
