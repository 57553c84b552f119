"""The experiments of the two source papers, run on the models and confidence code in use."""
