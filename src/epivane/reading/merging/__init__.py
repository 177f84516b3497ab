"""Several files as one: which replaces which, and which add up."""
