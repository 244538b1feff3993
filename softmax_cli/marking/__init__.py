"""Answers to verdicts: what rounding excuses, and which mistake explains the rest."""
