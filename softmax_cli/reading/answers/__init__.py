"""A person's answers, and the names of what can be answered."""
