from celery import Celery

RUN_JOB = "frweb.run_job"

app = Celery("frweb")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
