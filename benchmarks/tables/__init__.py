"""How well tables are read."""
