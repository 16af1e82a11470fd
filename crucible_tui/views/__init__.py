"""A session as Markdown, HTML, JSON or plain text."""
