"""Stages, their graph, and working them. It knows no operation, and shows nothing."""
