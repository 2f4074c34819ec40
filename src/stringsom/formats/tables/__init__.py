"""Tables of strings: delimited text, JSON Lines, FASTA, spreadsheets and folders of recordings."""
