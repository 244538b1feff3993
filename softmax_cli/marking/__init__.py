"""Marking by one rule: explanations compete for the numbers typed. See docs/marking.md."""
