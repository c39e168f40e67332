import argparse
import logging
from pathlib import Path

from training.tagger import build

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m training.tagger", description="Rebuild the tagger.")
    parser.add_argument("data", type=Path, help="the folder that holds corpora/")
    parser.add_argument("out", type=Path, help="where to write the model's files")
    options = parser.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s")
    logging.getLogger("training").setLevel(logging.INFO)
    build(options.data, options.out)
