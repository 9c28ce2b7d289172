"""Write the tables, the report and docs/results.md from the finished runs."""

from pathlib import Path

from stage import RESULTS, params

from spikingmot.reporting.paper.report import write_report

if __name__ == "__main__":
    write_report(RESULTS, Path("docs/results.md"), params())
