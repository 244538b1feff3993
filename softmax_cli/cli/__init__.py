"""The commands: one file each, with shared options and one error boundary."""
