"""What a language model takes and gives. It lives in `decoding`; users import it from `lm`."""

from stringsom.decoding.lattice import Lattice
from stringsom.decoding.nbest import NBest, Rescored
from stringsom.decoding.simulation import simulate
from stringsom.decoding.word_errors import Evaluation, word_error_rate

__all__ = ["Evaluation", "Lattice", "NBest", "Rescored", "simulate", "word_error_rate"]
