"""Write the results of rescoring."""

from collections.abc import Iterable, Iterator

from stringsom.decoding.nbest import Rescored
from stringsom.formats.hypotheses.nbest import format_list
from stringsom.formats.hypotheses.reading import utterance_key
from stringsom.formats.tables.writing import Columns, format_tsv

CONFIDENCE_HEADER = ("id", "text", "confidence", "word_confidences")


def format_results(results: Iterable[Rescored], form: str = "text") -> Iterator[str]:
    """Lines of ``id text`` for "text" or "median"; "nbest" lists; or a "confidence" table."""
    if form == "confidence":
        yield format_tsv([[name] for name in CONFIDENCE_HEADER])
    for result in results:
        if form == "nbest":
            yield format_list(result)
        elif form == "confidence":
            yield format_tsv(confidence_row(result))
        else:
            text = result.median() if form == "median" else result.text
            yield f"{utterance_key(result.id)} {text}".rstrip() + "\n"


def confidence_row(result: Rescored) -> Columns:
    """The columns of CONFIDENCE_HEADER for one result."""
    words = " ".join(f"{word}:{share:.3f}" for word, share in result.word_confidences())
    return [[result.id], [result.text], [f"{result.confidence:.4f}"], [words]]
