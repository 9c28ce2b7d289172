"""The paper's tables, figures and claims, from the runs in `results/`."""
