"""Search by sight and new labels: `accuracy` and `speed`."""
