"""Every failure that labelgap reports. Each message names the cause and, where there is one, the fix."""

from collections.abc import Sequence


class LabelgapError(Exception):
    """A failure that is not the fault of the input. Commands exit with 1."""


class BadInput(LabelgapError):
    """A name, file or option that cannot be used. Commands exit with 2."""


class LimitExceeded(BadInput):
    """Input past one of the limits in `labelgap.core.limits`."""


class UnknownName(BadInput):
    """Words that stand for nothing known. `suggestions` has the nearest that do."""

    def __init__(self, message: str, suggestions: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.suggestions = tuple(suggestions)


class UnknownDrug(UnknownName):
    """A name that the drug tables lack, or that stands for several different drugs."""


class UnknownEffect(UnknownName):
    """Words that cannot be read as an effect."""


class ServiceError(LabelgapError):
    """An outside service or page failed, which is never the same as having no results."""


class SourcesFailed(LabelgapError):
    """A run has nothing to read because every source failed."""


class Busy(LabelgapError):
    """The work cannot be done now, as when too many runs are waiting. Trying later may succeed."""


class StoreError(LabelgapError):
    """The database cannot be opened or written."""


class ModelError(LabelgapError):
    """A model file is missing or damaged."""
