"""Marking: a verdict is a range, and naming a mistake is advice. docs/marking.md has the rules.

To follow one mark, read these in order:

response.py    a student's figures for one answer, and the decimals that they are judged to
marker.py      the paper, answer by answer, and what each may follow from
key.py         the true stages, and one response beside them and the working shown before it
verdict.py     correct, rounding, follow-through or wrong
ranges.py      the figures that pass, found by simulating the problem with each of habits.py
diagnosis.py   for a wrong answer, the likeliest of the known mistakes in evidence.py
marks.py       the points
"""
