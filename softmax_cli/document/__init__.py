"""What is to be said, with no format and no wording: blocks, maths, figures and what to show."""
