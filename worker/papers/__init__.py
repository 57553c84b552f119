"""The models of the two source papers: Banik (2023) and Leone (Fermilab NOICE)."""
