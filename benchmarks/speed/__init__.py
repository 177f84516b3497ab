"""Every speed target, beside the peers in the same run."""
