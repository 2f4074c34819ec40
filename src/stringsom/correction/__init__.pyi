from .corrector import Corrector as Corrector
from .results import Change as Change
from .results import Correction as Correction
from .results import CorrectionReport as CorrectionReport
