"""Stages, their graph, and working them. It knows no operation: those are in ops/."""
