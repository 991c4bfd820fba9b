from celery import Celery

RUN_JOB = "frweb.run_job"
GENERAL_QUEUE = "celery"
GPU_QUEUE = "gpu"
"""The work that a GPU speeds up. Other workers take it too, so it never waits for a GPU that is absent."""
QUEUES = (GENERAL_QUEUE, GPU_QUEUE)

app = Celery("frweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
