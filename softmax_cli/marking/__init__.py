"""Marking: a verdict is a range, and naming a mistake is advice. See docs/marking.md."""
