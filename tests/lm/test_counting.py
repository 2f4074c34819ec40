import errno
import random
import tempfile

import psutil
import pytest

from stringsom import FileError
from stringsom.decoding.words import tokenize
from stringsom.lm import LanguageModel, NGram
from stringsom.lm.ngram import counting, kneser_ney
from stringsom.runtime import spill
from stringsom.storage.model_file import fingerprint

RNG = random.Random(0)
TEXTS = [
    " ".join(f"w{int(RNG.paretovariate(0.7))}" for _ in range(size % 9)) for size in range(500)
]


@pytest.fixture
def small_chunks(monkeypatch, tmp_path):
    """Call it to count in many chunks, all of which go to files in `tmp_path`."""

    def apply(words=100):
        for module in counting, kneser_ney:
            monkeypatch.setattr(module, "WORDS_A_CHUNK", words)
        monkeypatch.setattr(spill, "_BYTES_IN_MEMORY", 1)
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    return apply


@pytest.mark.parametrize(("words", "n_jobs"), [(7, 1), (100, 1), (100, 3)])
def test_chunks_and_threads_do_not_change_the_model(small_chunks, words, n_jobs):
    expected = fingerprint(NGram.train(tokenize(TEXTS), 4))
    small_chunks(words)
    assert fingerprint(NGram.train(tokenize(TEXTS), 4, n_jobs)) == expected


def test_a_cluster_counts_the_same(small_chunks):
    distributed = pytest.importorskip("distributed")
    expected = fingerprint(NGram.train(tokenize(TEXTS)))
    small_chunks(1000)
    with (
        distributed.Client(processes=False, protocol="inproc://", dashboard_address=None),
        distributed.get_task_stream() as stream,
    ):
        assert fingerprint(NGram.train(tokenize(TEXTS))) == expected
    assert len(stream.data) >= 8


def test_a_stream_of_sentences_gives_the_model_that_a_list_does(treebank):
    sentences = [*treebank, *TEXTS]
    streamed, listed = (LanguageModel(shape=(2, 2)).fit(s) for s in (iter(sentences), sentences))
    assert fingerprint(streamed) == fingerprint(listed)


def test_ctrl_c_leaves_no_spill(small_chunks, monkeypatch, tmp_path):
    before, held = psutil.Process().num_fds(), []

    def interrupt(_):
        held.append(psutil.Process().num_fds())
        raise KeyboardInterrupt

    small_chunks()
    monkeypatch.setattr(counting, "_add_up", interrupt)
    with pytest.raises(KeyboardInterrupt) as caught:  # Its frames keep all their variables alive.
        NGram.train(tokenize(TEXTS))
    assert caught.traceback
    assert psutil.Process().num_fds() == before < held[0]
    assert not list(tmp_path.iterdir())


def test_a_full_disk_is_explained(small_chunks, monkeypatch, tmp_path):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    small_chunks()
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "flush", fail)
    with pytest.raises(FileError, match=f"{tmp_path}: No space left on device.*TMPDIR"):
        NGram.train(tokenize(TEXTS))
