"""Drawings of a board's blocks as plain geometry, which the report and the KiCad export both render."""
