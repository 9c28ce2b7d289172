"""Run an experiment from a checkout: `python src/run.py --help`."""

from spikingmot.experiment import main

if __name__ == "__main__":
    main()
