"""Tell strings of a known class from those of none."""
