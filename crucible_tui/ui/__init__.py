"""The room: the only package that imports Textual."""

import os

# The kitty keyboard protocol loses input-method text in some terminals. Textual reads this once.
os.environ.setdefault("TEXTUAL_DISABLE_KITTY_KEY", "1")
