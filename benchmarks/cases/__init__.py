"""Awkward documents, one for each kind."""
