"""The other side of benchmarks/reading.py, run by a Python that has medspaCy.

Reads a JSON line of wordings, then answers each JSON line of texts with the CPU seconds it took to read them.
"""

import json
import sys
import time
from importlib import import_module


def main() -> None:
    # Imported by name because medspaCy needs an environment of its own.
    pipeline = import_module("medspacy").load()
    rule = import_module("medspacy.ner").TargetRule
    # Its sentence splitter logs every token, which would be counted against it.
    import_module("loguru").logger.remove()
    pipeline.get_pipe("medspacy_target_matcher").add(
        [rule(wording, "EFFECT") for wording in json.loads(input())]
    )
    for line in sys.stdin:
        texts, started = json.loads(line), time.process_time()
        for _ in pipeline.pipe(texts):
            pass
        print(time.process_time() - started, flush=True)


if __name__ == "__main__":
    main()
