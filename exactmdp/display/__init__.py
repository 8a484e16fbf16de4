"""Text, LaTeX, HTML, derivations and pictures."""
