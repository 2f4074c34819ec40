"""Running text: its words and their places, other transcripts along them, and writing it back."""
