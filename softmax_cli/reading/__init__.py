"""Text and files to a problem or to answers. Whatever is not understood is refused."""
