# Networks that train in seconds on a CPU. Each predictor's YAML holds its own widths.
name: small
