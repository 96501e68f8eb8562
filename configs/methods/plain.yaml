# The baseline: the job's own settings, and nothing more.
run: {}
