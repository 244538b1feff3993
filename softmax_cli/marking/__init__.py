"""Marking: a verdict is a range, and naming a mistake is advice. docs/marking.md has the rules.

To follow one mark, read these in order:

claim.py      what the typed figures claim, and to how many decimals
marker.py     the paper, answer by answer, and what each may follow from
verdict.py    correct, rounding, follow-through or wrong
ranges.py     the figures that pass, found by working the problem in the ways of ways.py
diagnosis.py  for a wrong answer, the likeliest known mistake
marks.py      the points
"""
