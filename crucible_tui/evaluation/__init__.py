"""Compares one call, a majority vote and the debate, on questions with known answers."""
