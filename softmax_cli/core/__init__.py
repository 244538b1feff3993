"""Stages, their graph, and evaluating them. It knows no operation, and shows nothing."""
