"""Many samples through one layer: rows in, and one JSON line out for each."""
