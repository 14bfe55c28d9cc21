"""Matches, tournaments and `rate`, over one fit of Elo ratings."""
