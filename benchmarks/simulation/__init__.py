"""Simulated students, to measure the marker with. They share no code with the product."""

from .students import Trial, papers, trials

__all__ = ["Trial", "papers", "trials"]
