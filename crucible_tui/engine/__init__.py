"""Runs a format: deadlines, retries, parallelism, budget and resume, each in one place."""
