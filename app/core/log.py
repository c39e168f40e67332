"""What a server tells its operator. Nothing is written until `log_as_json` has been called."""

import logging

# Fields go in `extra`. They hold no text of a document, no query and no key.
LOG = logging.getLogger("labelgap")


def log_as_json() -> None:
    """One object a line on standard error, for labelgap's events and the HTTP server's warnings."""
    from structlog import processors, stdlib
    from structlog.typing import Processor

    fields: list[Processor] = [
        processors.TimeStamper(fmt="iso", key="time"),
        stdlib.add_log_level,
        stdlib.ExtraAdder(),
        processors.format_exc_info,
    ]
    handler = logging.StreamHandler()
    handler.setFormatter(stdlib.ProcessorFormatter(processors.JSONRenderer(), foreign_pre_chain=fields))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    LOG.setLevel(logging.INFO)
