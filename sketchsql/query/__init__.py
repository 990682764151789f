"""The Query tree, and the ways into and out of it."""
