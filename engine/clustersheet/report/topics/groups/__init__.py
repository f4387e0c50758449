"""The topics on whether there are groups, and whether the clusters are those groups."""
