"""How the arrays of ``SVOVectorizer.pretrained()`` are made; see docs/pretrained.md."""
