"""Verb matrices trained as classifiers of plausibility."""

from ._estimator import LogisticVerbMatrix
