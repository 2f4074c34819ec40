"""Learn a recognizer's errors from its text alone, by expectation-maximisation."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from stringsom.correction import settings
from stringsom.correction.candidates.features import Proposer
from stringsom.correction.candidates.lexicon import Lexicon
from stringsom.correction.candidates.respelling import Respeller
from stringsom.correction.decoder import Shortlist, shortlist
from stringsom.correction.text.alignment import Projection
from stringsom.correction.text.transcripts import Kind
from stringsom.correction.text.words import Words


def default_weights(kind: Kind, lexicon: Lexicon) -> dict[str, float]:
    """The more words a lexicon lacks, the less its verdict on an unknown one counts."""
    doubt = np.interp(lexicon.unknown, *settings.DOUBT_OF_UNKNOWN_WORDS)
    return settings.WEIGHTS[kind] | {"unknown prior": -float(doubt)}


def adapted(default: Proposer, words: Words) -> tuple[Proposer, float]:
    """With the channel that best explains a text's rare words, and with those that recur in it.

    Clean text teaches caution: it shows few errors, so every edit becomes dearer. Noisy text shows
    that many of the unknown words that no error explains are garbled too, so that little is lost
    by a guess. The second result is the share of those words that are real.
    """
    if not default.lexicon or len(words) < settings.FEWEST_WORDS_TO_ADAPT:
        return default, 1.0
    forms, codes = words.distinct
    lexicon = default.lexicon
    channel = default.channels[0]
    facts = lexicon.facts(forms)
    suspects = ((facts.prior < settings.RARE_PRIOR) | (facts.marks == 0))[codes]
    for _ in range(settings.ADAPTATION_ROUNDS):
        respeller = Respeller(lexicon, channel, is_wide=False, edits_marks=True)
        proposals = default.described(words, facts, respeller.propose(words, facts, suspects))
        found = shortlist(words, proposals, default_weights("text", lexicon), None)
        errors = _expected_errors(found)
        heard, meant = (Words.of([pair[side] for pair in errors]) for side in (0, 1))
        counts = np.array(list(errors.values()))
        channel = default.channels[0].updated(Projection.of(meant, heard), counts, words.letters)
    counts = np.bincount(codes, found.kept)
    is_unknown = facts.marks[codes] == 0
    unexplained, explained = found.kept @ is_unknown, (1 - found.kept) @ is_unknown
    unknown = max(float(unexplained) / len(words), lexicon.unknown)
    real = max(unknown - settings.GARBLED_FOR_EACH_ERROR * explained / len(words), lexicon.unknown)
    counts -= 1  # No word vouches for itself.
    recurring = np.flatnonzero(counts > 0.5)
    shares = counts[recurring] / (len(words) + settings.WORDS_WORTH_A_LEXICON)
    lexicon = lexicon.with_words([forms[index] for index in recurring.tolist()], shares)
    return Proposer(replace(lexicon, unknown=unknown), [channel]), float(real / unknown)


def _expected_errors(found: Shortlist) -> dict[tuple[str, str], float]:
    """How often each phrase is thought to have been heard for each other one."""
    words, proposals = found.lattices.words, found.lattices.proposals
    errors = defaultdict[tuple[str, str], float](float, {("", ""): 0})
    for row in np.flatnonzero(found.changed > settings.LEAST_COUNTED_POSTERIOR).tolist():
        heard = " ".join(words.forms[proposals.starts[row] : proposals.stops[row]])
        errors[heard, proposals.texts[row]] += found.changed[row]
    return errors
