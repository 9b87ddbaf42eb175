"""The high-dimensional theory, one file per result. It never imports the solvers."""
