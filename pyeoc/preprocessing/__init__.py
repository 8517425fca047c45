"""Tables with text, gaps and dates as numbers."""
