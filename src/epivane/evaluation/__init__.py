"""How well models did, and why."""
