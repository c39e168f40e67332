"""Finds side effects that people report for a drug and that its FDA label does not mention.

    import labelgap

    report = labelgap.find("Lipitor")
    answer = labelgap.ask(["Lipitor", "lisinopril"], "cough")
    answers = labelgap.check("Lipitor", ["hair loss", "leg pain"])
    texts = labelgap.read(["Lipitor gave me hiccups."])

Settings come from the `LABELGAP_*` environment variables, as they do for the command.
"""

from typing import TYPE_CHECKING

from labelgap.core.errors import BadInput, LabelgapError, SourcesFailed, UnknownDrug, UnknownEffect

__all__ = [
    "Answer",
    "BadInput",
    "CheckedTerm",
    "DrugAnswer",
    "Export",
    "Finding",
    "LabelDiff",
    "LabelHistory",
    "LabelText",
    "LabelgapError",
    "ListedLabel",
    "ReadText",
    "Report",
    "ResultList",
    "Screening",
    "SourcesFailed",
    "UnknownDrug",
    "UnknownEffect",
    "ask",
    "check",
    "export",
    "find",
    "label_diff",
    "label_history",
    "label_list",
    "label_show",
    "read",
    "screen",
]

if TYPE_CHECKING:
    from labelgap.api.functions import (
        Answer,
        CheckedTerm,
        DrugAnswer,
        Export,
        Finding,
        ReadText,
        Report,
        ResultList,
        Screening,
        ask,
        check,
        export,
        find,
        read,
        screen,
    )
    from labelgap.api.labels import (
        LabelDiff,
        LabelHistory,
        LabelText,
        ListedLabel,
        label_diff,
        label_history,
        label_list,
        label_show,
    )
else:

    def __getattr__(name: str) -> object:
        """The rest is imported on first use, because `labelgap --help` imports this package too."""
        if name not in __all__:
            raise AttributeError(f"module 'labelgap' has no attribute {name!r}")
        from labelgap.api import functions

        if name in functions.__all__:
            return getattr(functions, name)
        from labelgap.api import labels

        return getattr(labels, name)

    def __dir__() -> list[str]:
        return __all__
