"""The code moves. `steps` holds their steps; each move only puts them in its own order."""
