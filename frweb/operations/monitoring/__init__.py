"""Health, metrics, and the page of workers and queues."""
