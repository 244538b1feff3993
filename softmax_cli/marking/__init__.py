"""Marking: what an answer claims, what excuses it, and which mistake would explain it."""
