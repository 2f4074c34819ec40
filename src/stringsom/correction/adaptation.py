"""Learn a recognizer's errors from its text alone, by expectation-maximisation."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from stringsom.correction import settings
from stringsom.correction.alignment import Projection
from stringsom.correction.decoder import Shortlist, shortlist
from stringsom.correction.evidence import Knowledge
from stringsom.correction.spelling.respelling import Respeller
from stringsom.correction.words import Words


def adapted(usual: Knowledge, words: Words) -> Knowledge:
    """With the channel that best explains a text's rare words, and with those that recur in it.

    Clean text teaches caution: it shows few errors, so every edit becomes dearer.
    """
    if not usual.lexicon or len(words) < settings.FEWEST_TEACHING_WORDS:
        return usual
    (forms, codes), lexicon, channel = words.distinct, usual.lexicon, usual.channels[0]
    facts = lexicon.facts(forms)
    suspects = ((facts.prior < settings.RARE_PRIOR) | (facts.marks == 0))[codes]
    for _ in range(settings.ADAPTATION_ROUNDS):
        respeller = Respeller(lexicon, channel, widely=False, edits_strays=True)
        proposals = usual.described(words, facts, respeller.propose(words, facts, suspects))
        found = shortlist(words, proposals, settings.WEIGHTS["text"], None)
        errors = _expected_errors(found)
        heard, meant = (Words.of([pair[side] for pair in errors]) for side in (0, 1))
        counts = np.array(list(errors.values()))
        channel = usual.channels[0].updated(Projection.of(meant, heard), counts, words.letters)
    counts = np.bincount(codes, found.kept) - 1  # No word vouches for itself.
    recurring = np.flatnonzero(counts > 0.5)
    shares = counts[recurring] / (len(words) + settings.WORDS_WORTH_A_LEXICON)
    lexicon = lexicon.with_words([forms[index] for index in recurring.tolist()], shares)
    return replace(usual, lexicon=lexicon, channels=[channel])


def _expected_errors(found: Shortlist) -> dict[tuple[str, str], float]:
    """How often each phrase is thought to have been heard for each other one."""
    words, proposals = found.lattices.words, found.lattices.proposals
    errors = defaultdict[tuple[str, str], float](float, {("", ""): 0})
    for row in np.flatnonzero(found.changed > settings.LEAST_TEACHING_POSTERIOR).tolist():
        heard = " ".join(words.forms[proposals.starts[row] : proposals.stops[row]])
        errors[heard, proposals.texts[row]] += found.changed[row]
    return errors
