"""TrackEval scores, intervals and energy estimates."""
