"""Add to a lexicon the variants that help pocketsphinx on the training takes.

One pass decodes each take against all candidate pronunciations at once, and its n-best list gives
the score of each. Variants are then chosen greedily on those scores, by minimum classification
error. A last pass, as a user would decode, confirms the choice.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, count, islice, zip_longest
from typing import TypeAlias

import numpy as np
from scipy.special import expit

from stringsom.audio.phones import decode
from stringsom.audio.recordings import Recording, read_recording
from stringsom.errors import import_extra
from stringsom.metrics.pairs import align
from stringsom.recognition.lexicon import (
    Pronunciations,
    admissible,
    as_pronunciations,
    first_entries,
    weighted,
)
from stringsom.recognition.lvq import StringLVQ
from stringsom.recognition.samples import Labelled
from stringsom.recognition.seeding import nearest_own
from stringsom.recognition.training_set import TrainingSet
from stringsom.runtime.arrays import Array
from stringsom.runtime.progress import track
from stringsom.symbols.packing import pack

Phones: TypeAlias = Sequence[str]

# Scores are in pocketsphinx's unit, 1,024 nats. These were chosen on takes 8 to 17 of the digits
# and 0 to 2 of the Arabic commands, with each speaker left out in turn.
SOFTNESS = 0.1  # The lead over all other words at which a take counts as three quarters right.
LOWEST_SCORE = -0.15  # Below the best. It stands for what the beam has pruned.
# In takes, for each edit between a variant and the user's entry. Free transcriptions that fit the
# training takes fit new speakers worse than small changes to a dictionary do.
LEAST_GAIN, MOST_CHARGED_EDITS = 0.2, 4
EDITS_A_WORD, TAKES_AS_VARIANTS = 10, 8

MAX_CANDIDATES = 400
_MOST_TAKES, _MOST_CONFIRMING_TAKES = 1200, 300
_MOST_HYPOTHESES = 600
PHONES = {  # Those of the acoustic model, which are CMUdict's.
    *("AA", "AE", "AH", "AO", "AW", "AY", "EH", "ER", "EY", "IH", "IY", "OW", "OY", "UH", "UW"),
    *("CH", "DH", "HH", "JH", "NG", "SH", "TH", "ZH", *"BDFGKLMNPRSTVWYZ"),
}


def checked_pronunciations(
    model: StringLVQ, data: TrainingSet, recordings: Sequence[Recording]
) -> Pronunciations:
    """The lexicon for `data`, the recordings' phones and any dictionary, which `model` learned."""
    size, words = len(data.classes), data.classes.searchsorted(model.prototype_labels_)
    spellings = pack(model.prototypes_, data.strings.alphabet)
    prototypes = Labelled(spellings, words, model.prototype_weights_, size)
    takes = np.unique(data.rows, return_index=True)[1]  # A repeated take is decoded once.
    takes = takes[np.argsort(data.labels[takes], kind="stable")]
    rows, weights = data.rows[takes], np.bincount(data.rows, data.weights)
    heard = Labelled(data.strings[takes], data.labels[takes], weights[rows], size)
    entries = _select(data.dictionary, prototypes, heard, [recordings[row] for row in rows])
    return as_pronunciations(weighted(entries, heard), data.classes)


def _select(
    dictionary: Labelled, prototypes: Labelled, heard: Labelled, recordings: list[Recording]
) -> Labelled:
    """The user's entries, one for each word that has none, and the variants that help."""
    entries = first_entries(dictionary, prototypes)
    tested = _decodable(entries[heard.sizes[entries.labels] > 0])
    if np.count_nonzero(tested.sizes) < 2 or len(tested) >= MAX_CANDIDATES:
        return entries
    rows = np.flatnonzero(tested.sizes[heard.labels] > 0)
    rows = rows[:: 1 + len(rows) // _MOST_TAKES]
    takes, audio = heard[rows], [read_recording(recordings[row]) for row in rows]

    is_given = dictionary.sizes > 0
    variants = _variants(tested, prototypes, takes, is_given)
    variants = _decodable(admissible(variants, entries, heard))
    in_turns = np.argsort(variants.ranks, kind="stable")
    variants = variants[np.sort(in_turns[: MAX_CANDIDATES - len(tested)])]
    edits = np.where(is_given[variants.labels], nearest_own(variants, tested)[1], 1)
    costs = LEAST_GAIN * edits.clip(max=MOST_CHARGED_EDITS)

    decoder = _Decoder()
    scores = decoder.scores([*tested.strings.unpack(), *variants.strings.unpack()], audio)
    is_own = takes.labels[:, None] == np.r_[tested.labels, variants.labels]
    chosen = variants[_choose(scores, is_own, takes.weights, costs)]
    some = slice(None, None, 1 + len(audio) // _MOST_CONFIRMING_TAKES)

    def errors(lexicon: Labelled) -> float:
        is_wrong = decoder.words(lexicon, audio[some]) != takes.labels[some]
        return float(takes.weights[some][is_wrong].sum())

    return entries + chosen if len(chosen) and errors(tested + chosen) < errors(tested) else entries


def _variants(
    entries: Labelled, prototypes: Labelled, takes: Labelled, is_given: Array
) -> Labelled:
    """Each word's candidates, in which the kinds take turns, so that a cut leaves some of each."""
    strings, labels = [], []
    for label in np.flatnonzero(entries.sizes).tolist():
        own, heard = entries.of_class(label), takes.of_class(label)
        edits = Counter(_single_edits(heard, own)).most_common(EDITS_A_WORD)
        kinds = [
            [string for string, _ in edits],
            [cut for entry in own.strings.unpack() for cut in _shortened(entry)],
            prototypes.of_class(label).strings.unpack(),
            [] if is_given[label] else heard.thinned(TAKES_AS_VARIANTS).strings.unpack(),
        ]
        candidates = list(filter(None, chain.from_iterable(zip_longest(*kinds))))
        strings += candidates
        labels += [label] * len(candidates)
    packed = pack(strings, entries.strings.alphabet)
    return Labelled(packed, np.array(labels, np.int64), np.ones(len(labels)), entries.class_count)


def _single_edits(heard: Labelled, entries: Labelled) -> Iterator[Phones]:
    """Each way in which a take differs from its nearest entry, applied to that entry alone."""
    for row, nearest in enumerate(nearest_own(heard, entries)[0].tolist()):
        entry, place = entries.strings.string(nearest), 0
        for step in align(entry, heard.strings.string(row)).steps:
            if step.operation != "match":
                yield (*entry[:place], *step.target, *entry[place + len(step.source) :])
            place += len(step.source)


def _shortened(entry: Phones) -> list[Phones]:
    """Without one phone, without both ends, and without more of either end."""
    dropped = [(*entry[:place], *entry[place + 1 :]) for place in range(len(entry))]
    ends = [part for cut in range(2, len(entry) - 1) for part in (entry[cut:], entry[:-cut])]
    return dropped + [entry[1:-1]] * (len(entry) > 3) + ends


def _choose(scores: Array, is_own: Array, weights: Array, costs: Array) -> Array:
    """Mark the variants, the last columns, that gain more than their `costs`, best first."""
    own, rival = np.where(is_own, scores, LOWEST_SCORE), np.where(is_own, LOWEST_SCORE, scores)
    first = scores.shape[1] - len(costs)
    is_in = np.arange(scores.shape[1]) < first
    while True:
        best_own = own[:, is_in].max(axis=1, keepdims=True)
        best_rival = rival[:, is_in].max(axis=1, keepdims=True)
        leads = np.maximum(own, best_own) - np.maximum(rival, best_rival)
        changes = expit(leads / SOFTNESS) - expit((best_own - best_rival) / SOFTNESS)
        gains = np.einsum("t,tc->c", weights, changes[:, first:]) - costs
        if gains.max(initial=0) <= 0:
            return np.asarray(is_in[first:])
        is_in[first + gains.argmax()] = True


def _decodable(entries: Labelled) -> Labelled:
    return entries[np.array([PHONES.issuperset(each) for each in entries.strings.unpack()], bool)]


class _Decoder:
    """pocketsphinx at its default settings, with grammars of one word."""

    def __init__(self) -> None:
        pocketsphinx = import_extra("pocketsphinx", "audio")
        self._decoder = pocketsphinx.Decoder(lm=None, dict=None, loglevel="FATAL")
        self._names = map("w{}".format, count())

    def scores(self, pronunciations: list[Phones], audio: list[Array]) -> Array:
        """The score of each pronunciation below the best, of shape (takes, pronunciations)."""
        columns = {self._add([phones]): column for column, phones in enumerate(pronunciations)}
        # Each has a state of its own, since only the best path into a state reaches the lattice.
        states = list(enumerate(columns, 2))
        arcs = [arc for state, name in states for arc in ((0, state, 1.0, name), (state, 1, 1.0))]
        self._decoder.add_fsg("candidates", self._decoder.create_fsg("candidates", 0, 1, arcs))
        self._decoder.activate_search("candidates")
        likelihoods = np.full((len(audio), len(columns)), np.finfo(float).tiny)
        for row, samples in enumerate(track(audio, "Trying variants", len(audio))):
            decode(self._decoder, samples)
            for hypothesis in filter(None, islice(self._decoder.nbest() or (), _MOST_HYPOTHESES)):
                if (column := columns.get(hypothesis.hypstr)) is not None:
                    likelihoods[row, column] = max(likelihoods[row, column], hypothesis.score)
        logs = np.log(likelihoods)
        return np.asarray(np.maximum(logs - logs.max(axis=1, keepdims=True), LOWEST_SCORE))

    def words(self, lexicon: Labelled, audio: list[Array]) -> Array:
        """The word that each take is decoded as, or -1."""
        present = np.flatnonzero(lexicon.sizes).tolist()
        labels = {self._add(lexicon.of_class(label).strings.unpack()): label for label in present}
        search = next(self._names)
        grammar = f"#JSGF V1.0; grammar words; public <word> = {' | '.join(labels)};"
        self._decoder.add_jsgf_string(search, grammar)
        self._decoder.activate_search(search)
        found = []
        for samples in track(audio, "Checking the lexicon", len(audio)):
            decode(self._decoder, samples)
            hypothesis = self._decoder.hyp()
            found.append(labels.get(hypothesis and hypothesis.hypstr, -1))
        return np.array(found)

    def _add(self, pronunciations: list[Phones]) -> str:
        name = next(self._names)
        for number, phones in enumerate(pronunciations, 1):
            entry = f"{name}({number})" if number > 1 else name
            self._decoder.add_word(entry, " ".join(phones), update=False)
        return name
