"""All that knows of earlier releases.

Each function takes a stored file as JSON gives it, and rewrites it in today's terms. They run where
a file is read, so no other code meets an old format. Nothing here writes to the disk.
"""
