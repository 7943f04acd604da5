"""Studies: many cells side by side, from the file that describes them to their page."""
