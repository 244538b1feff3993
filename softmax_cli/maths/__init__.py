"""Numbers and formulas: how they are worked, rounded and printed. It knows no network."""
