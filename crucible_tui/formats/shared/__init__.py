"""What more than one format uses."""
