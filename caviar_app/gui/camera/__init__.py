"""A camera, for the window and the booth."""
