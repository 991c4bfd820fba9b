"""Training, evaluation and benchmarks. Only the commands import these."""
