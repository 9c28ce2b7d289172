"""List the checksums of this stage's dependencies, for the stages that share them."""

import sys

from stage import RESULTS, dependencies, write_json

if __name__ == "__main__":
    write_json(RESULTS / "recipes" / f"{sys.argv[1]}.json", dependencies())
