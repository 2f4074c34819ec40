import os
import signal

import numpy as np
import pytest

import stringsom as ss
from stringsom.maps.training.run import Checkpoint
from stringsom.runtime import cluster
from stringsom.runtime.chunks import map_chunks
from stringsom.symbols.packed import Packed

distributed = pytest.importorskip("distributed")

WORDS = ["helsinki", "tampere", "turku"]
STRINGS = [copy for word in WORDS for copy in ss.garble(word, 200, 0.3)]
LABELS = np.repeat(WORDS, 200)


@pytest.fixture(scope="module")
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "worker_dashboard_address": None,
    }
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def uploads(monkeypatch):
    sent, upload = [], cluster.upload
    monkeypatch.setattr(
        cluster, "upload", lambda to, value: sent.append(value) or upload(to, value)
    )
    return sent


def test_chunks_run_in_the_workers(client):
    with client.as_current():
        processes = map_chunks(lambda _: os.getpid(), range(8), distribute=True)
    assert set(processes) <= set(client.run(os.getpid).values())


def test_a_map_is_the_same_though_a_worker_is_killed(client, uploads, monkeypatch, tmp_path):
    expected = ss.StringSOM((5, 4)).fit(STRINGS)

    def kill_in_the_third_round(checkpoint, _):
        if len(checkpoint.history) == 3:
            os.kill(min(client.run(os.getpid).values()), signal.SIGKILL)

    monkeypatch.setattr(Checkpoint, "save", kill_in_the_third_round)
    with client.as_current():
        som = ss.StringSOM((5, 4), checkpoint=tmp_path / "run").fit(STRINGS)
        copies = sum(
            isinstance(sent, Packed) and len(sent) == len(set(STRINGS)) for sent in uploads
        )
        assert np.array_equal(som.predict(STRINGS), expected.labels_)
    assert som.prototypes_ == expected.prototypes_
    assert copies == 1


def test_recognition_consensus_and_rescoring_are_the_same(client, uploads):
    recognizer = ss.StringLVQ().fit(STRINGS, LABELS)
    clusters = [STRINGS[start : start + 10] for start in range(0, len(STRINGS), 10)]
    model = ss.lm.SimpleSOM(shape=(3, 3)).fit(["the cat sleeps", "a dog barks"])
    lists = [ss.lm.NBest("u1", ["the cat slips", "the cat sleeps"], [-1.0, -1.1])]
    for job in (
        lambda: recognizer.predict(STRINGS).tolist(),
        lambda: ss.consensus(clusters),
        lambda: model.rescore(lists)[0].scores.tolist(),
    ):
        expected = job()
        uploads.clear()
        with client.as_current():
            assert job() == expected
        assert uploads
