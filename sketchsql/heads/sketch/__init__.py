"""The sketch: its slots, how they are filled, and how a Query is taken apart into them."""
