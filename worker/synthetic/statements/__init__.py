"""Made-up bank statements with their true values."""
