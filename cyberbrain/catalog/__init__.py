"""What is known of a commit without reading its memories: rows, generated files, the index."""
