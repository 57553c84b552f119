"""Seeded, made-up documents and images, for training and as samples."""
