"""Programs that run in child processes. The interface never imports them."""
