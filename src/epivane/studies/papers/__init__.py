"""What each paper reports and claims, set against its rerun."""
