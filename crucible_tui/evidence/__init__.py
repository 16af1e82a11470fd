"""The user's documents: finding them, reading them with their places, and searching them."""
