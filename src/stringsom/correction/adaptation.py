"""Learn a recognizer's errors from its text alone, by expectation-maximisation."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from stringsom.correction import settings
from stringsom.correction.alignment import Projection
from stringsom.correction.decoder import Shortlist, shortlist
from stringsom.correction.evidence import Knowledge
from stringsom.correction.transcripts import Utterances
from stringsom.correction.words import Words
from stringsom.symbols.numbering import number


def adapted(knowledge: Knowledge, utterances: Utterances) -> Knowledge:
    """With the channel that best explains the text, and with the words that recur in it.

    Clean text teaches caution: it shows few errors, so every edit becomes dearer.
    """
    words, usual = utterances.base, knowledge.channel(0)
    for _ in range(settings.ROUNDS):
        proposals = knowledge.propose(utterances, has_context=False, edits_strays=True)
        found = shortlist(words, proposals, settings.WEIGHTS["text"], None)
        if errors := _expected_errors(found):
            heard, meant = zip(*errors, strict=True)
            pairs = Projection.of(Words.of(meant), Words.of(heard))
            channel = usual.updated(pairs, np.array(list(errors.values())), words.letters)
            knowledge = replace(knowledge, channels=[channel])
    forms, codes = number(words.forms)
    counts = np.bincount(codes, found.posteriors[: len(words)]) - 1  # No word vouches for itself.
    recurring = np.flatnonzero(counts > 0.5)
    shares = counts[recurring] / (len(words) + settings.RECURRING_HALF)
    lexicon = knowledge.lexicon.with_words([forms[i] for i in recurring.tolist()], shares)
    return replace(knowledge, lexicon=lexicon)


def _expected_errors(found: Shortlist) -> dict[tuple[str, str], float]:
    words, proposals = found.lattices.words, found.lattices.proposals
    errors = defaultdict[tuple[str, str], float](float)
    changed = found.posteriors[len(words) :]
    for row in np.flatnonzero(changed > settings.LEAST_TEACHING).tolist():
        heard = " ".join(words.forms[proposals.starts[row] : proposals.stops[row]])
        errors[heard, proposals.texts[row]] += changed[row]
    return errors
