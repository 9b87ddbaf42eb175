"""Questions put to every method of the registry: compare, explain, simulate and plan."""
