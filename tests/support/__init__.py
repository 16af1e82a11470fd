"""What the tests share: a scripted provider, a home to run in, and a visitor to the room."""
