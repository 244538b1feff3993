"""The maths. No input, no output and no wording."""
