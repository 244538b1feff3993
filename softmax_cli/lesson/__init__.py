"""All wording: a working or a marking to a format-neutral document."""
