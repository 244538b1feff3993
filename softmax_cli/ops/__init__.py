"""The operations. Each file has one's formula, its words, its backward pass and its mistakes."""
