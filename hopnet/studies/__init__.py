"""Plain functions over the engines that return data."""
