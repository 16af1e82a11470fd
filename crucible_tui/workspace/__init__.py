"""Reads the user's git repository, and never changes it."""
