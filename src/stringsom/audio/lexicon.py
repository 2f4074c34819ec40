"""Add to a lexicon the variants that help pocketsphinx on the training takes.

One pass decodes each take against all candidate pronunciations at once, and its n-best list gives
the score of each. Variants are then chosen greedily on those scores, by minimum classification
error. Those scores are a rough guide, as the beam prunes among so many candidates, so a last pass
decodes as a user would and drops the variants that do not help.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest

import numpy as np

from stringsom.audio.recordings import Recording, read_recording
from stringsom.audio.word_decoder import PHONES, Phones, WordDecoder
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
from stringsom.runtime.probabilities import logistic
from stringsom.symbols.packing import pack

# Scores are in pocketsphinx's unit, 1,024 nats. These were chosen on takes 8 to 17 of the digits
# and 0 to 2 of the Arabic commands, with each speaker left out in turn.
SOFTNESS = 0.1  # The lead over all other words at which a take counts as three quarters right.
LOWEST_SCORE = -0.15  # Below the best. It stands for what the beam has pruned.
# In takes, for each edit between a variant and the user's entry. Free transcriptions that fit the
# training takes fit new speakers worse than small changes to a dictionary do.
LEAST_GAIN, MOST_CHARGED_EDITS = 0.2, 4
FEWEST_TAKES = 10  # For variants beside an entry. With five, new speakers gained nothing or lost.
MENDED_FOR_SPOILED = 2  # In takes, for a variant to stay in the last pass.
EDITS_A_WORD, TAKES_AS_VARIANTS = 10, 8

MAX_CANDIDATES = 400
_MOST_TAKES = 1200


def checked_pronunciations(
    model: StringLVQ, data: TrainingSet, recordings: Sequence[Recording]
) -> Pronunciations:
    """The lexicon for `data`, the recordings' phones and any dictionary, which `model` learned."""
    size = len(data.classes)
    words = data.classes.searchsorted(model.prototype_labels_)
    spellings = pack(model.prototypes_, data.strings.alphabet)
    prototypes = Labelled(spellings, words, model.prototype_weights_, size)
    takes = np.unique(data.rows, return_index=True)[1]  # A repeated take is decoded once.
    takes = takes[np.argsort(data.labels[takes], kind="stable")]
    rows = data.rows[takes]
    weights = np.bincount(data.rows, data.weights)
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
    takes = heard[rows]

    is_given = dictionary.sizes > 0
    variants = _variants(tested, prototypes, takes, is_given)
    is_open = ~is_given | (heard.sizes >= FEWEST_TAKES)
    variants = _decodable(admissible(variants[is_open[variants.labels]], entries, heard))
    if not len(variants):
        return entries
    in_turns = np.argsort(variants.ranks, kind="stable")
    variants = variants[np.sort(in_turns[: MAX_CANDIDATES - len(tested)])]
    edits = np.where(is_given[variants.labels], nearest_own(variants, tested)[1], 1)
    costs = LEAST_GAIN * edits.clip(max=MOST_CHARGED_EDITS)

    decoder = WordDecoder()
    audio = [read_recording(recordings[row]) for row in rows]
    scores = decoder.scores([*tested.strings.unpack(), *variants.strings.unpack()], audio)
    is_own = takes.labels[:, None] == np.r_[tested.labels, variants.labels]
    chosen = variants[_choose(scores, is_own, takes.weights, costs)]
    return entries + _confirmed(decoder, tested, chosen, takes, audio, is_given)


def _confirmed(
    decoder: WordDecoder,
    entries: Labelled,
    variants: Labelled,
    takes: Labelled,
    audio: list[Array],
    is_given: Array,
) -> Labelled:
    """The variants that mend more takes than they spoil. Beside a user's entry, at least one."""
    if not len(variants):
        return variants
    words = np.r_[entries.labels, variants.labels]
    strings = [*entries.strings.unpack(), *variants.strings.unpack()]

    def winners(is_in: Array, rows: Array) -> Array:
        places = np.flatnonzero(is_in)
        lexicon = words[places], [strings[place] for place in places]
        return np.append(places, -1)[decoder.winners(*lexicon, [audio[row] for row in rows])]

    def weight_if_right(found: Array) -> Array:
        return np.asarray(takes.weights * ((found >= 0) & (words[found] == takes.labels)))

    is_variant = np.arange(len(words)) >= len(entries)
    is_in = np.ones(len(words), bool)
    before = weight_if_right(winners(~is_variant, np.arange(len(takes))))
    found = winners(is_in, np.arange(len(takes)))
    while True:
        changes = weight_if_right(found) - before
        has_won = found[:, None] == np.arange(len(words))
        mended = np.einsum("t,tv->v", changes.clip(min=0), has_won)
        spoiled = np.einsum("t,tv->v", -changes.clip(max=0), has_won)
        is_weak = (mended < MENDED_FOR_SPOILED * spoiled) | (is_given[words] & (mended <= spoiled))
        is_dropped = is_in & is_variant & is_weak
        if not is_dropped.any():
            return variants[is_in[is_variant] & (changes.sum() > 0)]
        is_in &= ~is_dropped
        again = np.flatnonzero(has_won[:, is_dropped].any(axis=1))
        found[again] = winners(is_in, again)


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
    scores = np.maximum(scores, LOWEST_SCORE)
    own, rival = np.where(is_own, scores, LOWEST_SCORE), np.where(is_own, LOWEST_SCORE, scores)
    first = scores.shape[1] - len(costs)
    is_in = np.arange(scores.shape[1]) < first
    while True:
        best_own = own[:, is_in].max(axis=1, keepdims=True)
        best_rival = rival[:, is_in].max(axis=1, keepdims=True)
        leads = np.maximum(own, best_own) - np.maximum(rival, best_rival)
        changes = logistic(leads / SOFTNESS) - logistic((best_own - best_rival) / SOFTNESS)
        gains = np.einsum("t,tc->c", weights, changes[:, first:]) - costs
        if gains.max(initial=0) <= 0:
            return np.asarray(is_in[first:])
        is_in[first + gains.argmax()] = True


def _decodable(entries: Labelled) -> Labelled:
    return entries[np.array([PHONES.issuperset(each) for each in entries.strings.unpack()], bool)]
