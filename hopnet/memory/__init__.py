"""Patterns in, a Network out."""
