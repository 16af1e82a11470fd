"""A reader for each kind of document. Only the reading process imports them."""
