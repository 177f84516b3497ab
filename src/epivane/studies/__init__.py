"""One file a paper: its protocol, written in the public API."""
