# The parameter counts of the paper's Table 1. Each predictor's YAML holds its own widths.
name: paper
