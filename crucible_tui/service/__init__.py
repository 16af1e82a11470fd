"""A session's life, written once: the command line, the room and Python all go through it."""
