"""Events, state, parsing and protocols. Nothing here does I/O."""
