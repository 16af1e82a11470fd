"""The code moves. `spine` holds their steps; each move only puts them in its own order."""
