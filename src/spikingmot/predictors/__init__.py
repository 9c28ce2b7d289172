"""Motion predictors: where each track will be in the next frame."""
