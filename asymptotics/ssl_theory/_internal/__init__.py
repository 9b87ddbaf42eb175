"""Checks, array types and root finders that every room uses. Nothing here is public."""
