"""How good a clustering is. Checks rerun a method through its interface, never by its name."""
