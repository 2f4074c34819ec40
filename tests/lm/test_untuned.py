"""A model that was never tuned does no harm, whatever the scale of the scores."""

import random
from dataclasses import replace

import numpy as np
import pytest

from stringsom.formats import read_conllu, read_hypotheses
from stringsom.lm import LanguageModel, NBest

RARE = "quokkas habitually outmanoeuvre bewildered ornithologists amid eucalyptus thickets"


def scaled(lists, scale):
    def scores(item):
        words = np.array([max(len(text.split()), 1) for text in item.texts])
        return item.scores / words if scale == "average" else item.scores * scale

    return [replace(item, scores=scores(item)) for item in lists]


@pytest.mark.parametrize("architecture", ["ngram", "default"])
@pytest.mark.parametrize(("copies", "scale"), [(1, 1), (20, 1e-3), (20, 0.1), (20, 1e3)])
def test_an_unlikely_rival_gains_nothing_by_its_length(architecture, copies, scale, treebank):
    model = LanguageModel(architecture, shape=(3, 3)).fit(treebank)
    words = f"stary kot stoi za {RARE}".split()
    rivals = [words[:count] for count in range(len(words))] + [words + words[:4] * 5]
    for rival in rivals:
        item = NBest("u", [" ".join(words), " ".join(rival)], np.log([0.99, 0.01]) * scale)
        assert model.rescore([item] * copies)[0].ranking == [0, 1]


def test_a_likely_rival_of_the_same_length_can_win_and_an_unlikely_one_cannot(model):
    texts = ["staroju kot stoi", "stary kot stoi"]
    close, far = (model.rescore([NBest("u", texts, [0, -gap])])[0] for gap in (1, 3.1))
    assert (close.text, far.text) == (texts[1], texts[0])


@pytest.mark.parametrize("scale", [1e-6, 1e-2, 1e6])
def test_small_scales_give_the_same_choices_and_all_scales_help(model, lists, scale):
    assert model.evaluate(scaled(lists, scale)).gain > 0.015
    if scale < 1:
        ours, usual = model.rescore(scaled(lists, scale)), model.rescore(lists)
        assert [result.text for result in ours] == [result.text for result in usual]


def test_a_list_on_another_scale_than_the_rest_is_judged_by_its_own(model):
    texts = ["staroju kot stoi", *(f"{word} kot stoi" for word in ("stary", *"abcdefgh"))]
    wide = NBest("wide", texts, [0, *np.linspace(-30, -31, 9)])
    others = [NBest("u", texts, np.linspace(0, -6, 10))] * 9
    assert model.rescore([*scaled([wide], 1e-4), *others])[0].scores.std() < 0.01


def test_the_model_breaks_ties(model):
    tied = NBest("u", ["staroju kot stoi", "stary kot stoi"], [0, 0])
    assert {result.text for result in model.rescore([tied] * 50)} == {"stary kot stoi"}


@pytest.mark.parametrize(
    ("language", "name"), [("english", "nbest/librispeech-test"), ("polish", "polish/whisper")]
)
def test_real_lists_get_no_worse(data_dir, language, name):
    treebank = list(read_conllu(data_dir / language / "train.conllu.gz"))
    lists = list(read_hypotheses(data_dir / f"{name}.jsonl.gz"))[:600]
    for sentences in 10, 1000:
        model = LanguageModel(shape=(4, 4)).fit(random.Random(1).sample(treebank, sentences))
        for scale in 1e-3, 1, "average":
            assert model.evaluate(scaled(lists, scale)).gain >= -0.001
