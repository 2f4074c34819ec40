"""Groups of strings whose number nobody knows: variants of a name, or reads of a strand."""
