"""What the gate guarantees, and what it automates. See docs/figures/gate.md."""
