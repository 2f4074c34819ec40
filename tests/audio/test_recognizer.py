import pickle
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone
from voices import RATE, UNKNOWN, WORDS, say, takes

import stringsom as ss
from stringsom.audio import recognizer

NEW, NEW_WORDS = takes([10, 11])
HISS = np.random.default_rng(0).normal(size=3 * RATE)


def in_noise(samples):
    padded = np.pad(samples, RATE // 2)
    return padded + HISS[: len(padded)] * samples.std() * 10 ** (-15 / 20)


@pytest.mark.parametrize(
    "change",
    [
        lambda samples: samples,
        lambda samples: np.pad(samples, RATE),
        lambda samples: samples / 1000,
        lambda samples: (samples[::2], RATE // 2),
        lambda samples: np.concatenate([HISS[:80] / 10, np.zeros(RATE), samples]),
        in_noise,
    ],
    ids=["as said", "silence", "quiet", "8 kHz", "click", "noise"],
)
def test_new_takes_are_recognized(model, change):
    assert model.predict(list(map(change, NEW))).tolist() == NEW_WORDS


def test_other_words_noise_and_silence_are_rejected(model):
    hum = np.sin(np.arange(RATE) / 10)
    others = [say(UNKNOWN, 0), HISS, HISS.cumsum(), hum, np.zeros(RATE), np.zeros(0), HISS[:9]]
    assert not model.top(others, min_confidence=0.3).accepted.any()
    assert model.top(NEW, min_confidence=0.7).accepted.all()
    np.testing.assert_allclose(model.predict_proba(others).sum(axis=1), 1)


def test_one_take_of_one_word_makes_a_wake_word():
    model = ss.VoiceRecognizer(rate=RATE).fit([say(WORDS["aiu"], 0)], ["wake"])
    assert model.held_out_error_ is None
    assert model.top(NEW, min_confidence=0.5).accepted.tolist() == [True] * 2 + [False] * 4


def test_saving_pickling_and_training_again_change_nothing(model, tmp_path):
    model.save(tmp_path / "voice.som")
    again = clone(model).fit(*takes(range(3)))
    for copy in (ss.load(tmp_path / "voice.som"), pickle.loads(pickle.dumps(model)), again):
        np.testing.assert_array_equal(copy.top(NEW).probabilities, model.top(NEW).probabilities)
        assert copy.pronunciations() == model.pronunciations()
        assert copy.held_out_error_ == 0


def test_a_take_without_weight_is_not_learned():
    samples, _ = takes([0])
    model = ss.VoiceRecognizer(rate=RATE).fit(samples, [1, 2, 3], sample_weight=[1, 0, 5])
    assert model.classes_.tolist() == [1, 3]
    assert model.predict(NEW[:1] + NEW[-1:]).tolist() == [1, 3]


def test_an_explanation_has_the_decision_and_the_phones(model):
    best, reason = model.top(NEW[:1], 2), model.explain(NEW[0])
    assert [reason.label, reason.rival] == best.labels[0].tolist()
    assert [reason.probability, reason.rival_probability] == best.probabilities[0].tolist()
    assert reason.prototype in model.phones_.prototypes_


def test_neighbours_on_the_map_sound_alike(model):
    units = model.map_.units
    anywhere = np.random.default_rng(0).integers(len(units.grid), size=(2, 500))
    assert units.distances(*units.grid.edges.T).mean() < 0.6 * units.distances(*anywhere).mean()


def test_the_figure_has_a_dot_for_each_frame(model):
    ax = ss.plots.sound_path(model, NEW[0])
    assert "aiu" in ax.get_title("left")
    assert len(ax.collections[-1].get_offsets()) == len(model.units(NEW[0]))


def test_mistakes_are_refused(model, monkeypatch, tmp_path):
    with pytest.raises(ss.StringSOMError, match="not trained"):
        ss.VoiceRecognizer().save(tmp_path / "voice.som")
    with pytest.raises(ss.InputError, match="min_confidence"):
        model.spot(NEW[0], 2)
    monkeypatch.setattr(recognizer, "MAX_SPEECH_SECONDS", 1)
    with pytest.raises(ss.LimitError, match="one command"):
        clone(model).fit([np.concatenate(NEW)], ["all"])
    assert model.top([np.concatenate(NEW)]).probabilities[0, 0] < 0.1


def test_commands_are_spotted_among_other_words_wherever_windows_end(model):
    parts = [part for take in NEW for part in (say(UNKNOWN, 1), take)]
    edges = np.cumsum([len(part) for part in parts]).reshape(-1, 2) / RATE
    finds = model.spot(np.concatenate(parts))
    assert [find.prediction for find in finds] == NEW_WORDS
    np.testing.assert_allclose([find[:2] for find in finds], edges, atol=0.15)
    assert model.spot(HISS) == model.spot(np.zeros(0)) == []


def test_spotting_takes_no_more_memory_for_a_longer_recording(model):
    peaks = []
    for recording in (np.zeros(17 * RATE, np.int16), np.zeros(42 * RATE, np.int16)):
        tracemalloc.start()
        model.spot(recording)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_words_are_spotted_in_a_string():
    words = ["HELSINKI", "TAMPERE"]
    strings = [copy for word in words for copy in ss.garble(word, 30, 0.2)]
    model = ss.StringLVQ().fit(strings, np.repeat(words, 30))
    finds = model.spot("OOUUTAMPREYYOOUHELSINKI")
    assert [find[:3] for find in finds] == [(4, 10, "TAMPERE"), (15, 23, "HELSINKI")]
    assert model.spot("") == []


def test_an_encoder_in_a_folder_gets_a_map_of_its_own(tmp_path):
    transformers = pytest.importorskip("transformers")
    pytest.importorskip("torch").manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "conv_dim": [8] * 7}
    config = transformers.Wav2Vec2Config(num_hidden_layers=2, num_attention_heads=2, **sizes)
    transformers.Wav2Vec2Model(config).save_pretrained(tmp_path / "encoder")
    transformers.Wav2Vec2FeatureExtractor().save_pretrained(tmp_path / "encoder")
    model = ss.VoiceRecognizer(tmp_path / "encoder", rate=RATE).fit(*takes([0]))
    model.save(tmp_path / "voice.som")
    loaded = ss.load(tmp_path / "voice.som")
    assert loaded.predict([*NEW, np.zeros(0)]).tolist()[:-1] == NEW_WORDS
    assert loaded._model.encoder_map.origin.shape == (16,)
    with pytest.raises(ss.InputError, match="cannot load the speech encoder"):
        ss.VoiceRecognizer(tmp_path, rate=RATE).fit(*takes([0]))


def test_a_saved_recognizer_still_opens_and_answers():
    model = ss.load(Path(__file__).parents[1] / "fixtures" / "voice.som")
    best = model.top(NEW, min_confidence=0.5)
    assert best.labels[best.accepted, 0].tolist() == NEW_WORDS
    assert set(model.pronunciations()) <= set(WORDS)
