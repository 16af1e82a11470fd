"""The kinds of session. Each folder here exports `FORMATS`, which `catalogue` finds."""
