"""The discrete network (DHNN)."""
