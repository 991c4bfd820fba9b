"""frweb with quick heartbeats, gates at which a test can hold any job or upload, and jobs that misbehave.

`python -m tests.site.drills.rigged` takes the words of the `frweb` command.
"""
