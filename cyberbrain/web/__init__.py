"""The local page of `cyberbrain ui`: forms and links over `Brain`, rendered on the server."""
