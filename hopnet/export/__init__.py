"""What a builder needs of a board: packaged parts, a KiCad project and a bill of materials."""
