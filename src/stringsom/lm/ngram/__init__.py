"""The back-off n-gram, and the scores that it gives to words and their pieces."""
