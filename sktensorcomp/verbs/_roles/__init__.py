"""Verbs described by the nouns that fill their roles."""

from ._estimator import RoleVectorBuilder
