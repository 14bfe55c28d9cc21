"""A person's game against an opponent, and what a click means. Nothing here uses a toolkit."""
