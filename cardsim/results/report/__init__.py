"""The HTML report: one file, with no requests. It reads results and never plays."""
