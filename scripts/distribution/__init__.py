"""Builds what users install: archives, wheels and the VS Code extension. It needs only the standard library."""
