"""Background work. The job row is the truth; a broker message only wakes a worker."""
