"""The ssl-theory command line: options and rendering, and no mathematics."""
