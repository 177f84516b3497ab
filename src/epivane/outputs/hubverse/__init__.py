"""Submissions to a hubverse forecast hub, as its tasks.json asks for them."""
