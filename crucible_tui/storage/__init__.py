"""Files: sessions, configuration, context, the decision log and bundled data."""
