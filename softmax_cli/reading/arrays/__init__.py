"""Numbers in any form to an array, with the names that came with it."""
