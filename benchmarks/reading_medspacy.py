"""The other side of benchmarks/reading.py: it takes a JSON list of wordings, and texts as JSON Lines."""

import json
import sys
from importlib import import_module
from pathlib import Path


def main() -> None:
    wordings, rows = (Path(name).read_text() for name in sys.argv[1:])
    # Imported by name because medspaCy needs an environment of its own.
    pipeline = import_module("medspacy").load()
    rule = import_module("medspacy.ner").TargetRule
    # Its sentence splitter logs every token, which would be counted against it.
    import_module("loguru").logger.remove()
    pipeline.get_pipe("medspacy_target_matcher").add(
        [rule(words, "EFFECT") for words in json.loads(wordings)]
    )
    for text in pipeline.pipe(json.loads(row)["text"] for row in rows.splitlines()):
        print(json.dumps([[found.start_char, found.end_char, found._.is_negated] for found in text.ents]))


if __name__ == "__main__":
    main()
