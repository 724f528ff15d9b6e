"""Figures. They present results and compute none."""
