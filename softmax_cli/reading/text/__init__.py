"""The grammars of typed and pasted text."""
