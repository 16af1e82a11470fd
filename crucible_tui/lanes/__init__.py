"""The ways to reach a model, and how they are found, named and priced."""
