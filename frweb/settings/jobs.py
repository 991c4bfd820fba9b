"""Workers, and how they use the broker. docs/operations/jobs.md explains the times."""

JOB_HEARTBEAT_SECONDS: float = 5
# Far above the longest single stage, which is the packing of a case's videos into a bundle.
JOB_STALL_SECONDS: float = 3600

CELERY_BROKER_CONNECTION_MAX_RETRIES = None  # by default it gives up after 100 tries
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_TASK_PUBLISH_RETRY = False  # workers find a job without its message
