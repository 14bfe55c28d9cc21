"""Positions and curves as shapes, and shapes as SVG or pixels. It knows no game and no player."""
