"""The labels of the classes, and the ways of naming one."""
