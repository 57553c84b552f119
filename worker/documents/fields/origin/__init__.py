"""Where a document comes from, and what follows from that: its currency and date order."""
