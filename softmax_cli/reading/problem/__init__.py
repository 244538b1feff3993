"""A problem: its keys, and how their values fit together."""
