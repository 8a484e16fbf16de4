"""One module for each question, with its result type."""
