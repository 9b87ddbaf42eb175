"""Accuracy at a finite size: a derivation by this project, checked by simulation.

A few features of the data are treated exactly, on fixed quasi-random draws that stand for runs.
All the others act as noise of known variance. `docs/finite.md` derives each file.
"""
