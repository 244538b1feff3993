"""A person's own formulas, as stages of a network. Only a problem with `let` loads these."""
