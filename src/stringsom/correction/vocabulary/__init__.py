"""Find a user's own names and terms in a recognizer's text, by sound and by letters."""
