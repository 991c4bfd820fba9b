from celery import Celery

RUN_JOB = "frweb.run_job"
GENERAL_QUEUE = "celery"
GPU_QUEUE = "gpu"
"""The work that a GPU speeds up. Other workers take it too, so it never waits for a GPU that is absent."""
SEARCH_QUEUE = "search"
"""The work that holds a whole gallery in memory, which a large site keeps to chosen workers."""
QUEUES = (GENERAL_QUEUE, GPU_QUEUE, SEARCH_QUEUE)

app = Celery("frweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
