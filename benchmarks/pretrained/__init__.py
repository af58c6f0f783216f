"""How the arrays of ``SVOVectorizer()`` are made; see docs/model.md."""
