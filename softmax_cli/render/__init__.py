"""A document to terminal text, Markdown or LaTeX, and results to JSON."""
