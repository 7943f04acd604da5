"""Playing a cell's deals in chunks, on threads, in processes or on a cluster."""
