"""Numbers and formulas: how they are evaluated, rounded and printed. It knows no network."""
