"""The operations. Each file has one's formula, its words, its way back and its mistakes."""
