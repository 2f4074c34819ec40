"""Words by their letters: the tree that holds them, the channel, and the search through both."""
