"""Maps of word classes, and the scorers that are read from them: SimpleSOM to CKYSOM."""
