"""Bring the saved state of a recognizer up to the present model format."""

from stringsom.recognition.rejection.verification import Verifier
from stringsom.storage.model_file import State


def upgraded(state: State) -> State:
    """Format 1 has no verifier, and no samples to fit one on: the prototypes have to do."""
    if "verifier" in state:
        return state
    scorer, (_, validation_error, rounds) = state["scorer"], state["history"]
    held_out_error = validation_error[rounds - 1] if len(validation_error) else None
    verifier, _ = Verifier.fit(scorer, scorer.prototypes[:0], None, state["som"])
    return state | {"verifier": verifier, "history": (*state["history"], held_out_error)}
