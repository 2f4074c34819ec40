"""A stand-in for the corrector, so that tests of files and pages say exactly what is changed."""

import re

from stringsom.correction import Change, Correction


class Replacing:
    """Makes the given replacements of whole words, and notes what it was given."""

    def __init__(self, replacements, confidence=0.9):
        self.replacements, self.confidence, self.given = replacements, confidence, []
        self.metadata = {}
        self._heard = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, replacements))})(?!\w)")

    def review(self, texts):
        return list(self.review_stream(texts))

    def review_stream(self, texts, vocabulary=None):
        for text in texts:
            self.given.append(text)
            yield Correction.of(text, map(self._change, self._heard.finditer(text)))

    def _change(self, match):
        others = ((match[0], 1 - self.confidence),)
        written = self.replacements[match[0]]
        return Change(*match.span(), match[0], written, self.confidence, others, "lexicon")
