"""The key graph and its join trees."""
