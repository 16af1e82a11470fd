"""What the command line and the room both do: plan a session, run it, and act on its result."""
