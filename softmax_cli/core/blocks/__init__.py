"""The pieces of a network. Each gives its stages as a textbook writes them."""
