"""From a file or a frame to checked numbers in an order that depends on their content alone."""
