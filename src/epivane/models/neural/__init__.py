"""Neural networks: one window builder and one trainer, shared by every architecture."""
