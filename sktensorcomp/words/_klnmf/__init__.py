"""KL-NMF: its estimator, its solver and its kernels."""

from ._estimator import KLNMF
