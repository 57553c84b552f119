"""Reads tables from the places of words, the words of their headers, and arithmetic."""
