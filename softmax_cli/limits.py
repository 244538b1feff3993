"""Every limit in one place. docs/input.md lists them for users."""

TEXT_BYTES = 50_000_000
ROW_BYTES = 8_000_000
NESTING = 32
NUMBER_LENGTH = 200
EXPONENT_DIGITS = 9
DIGITS = 50

# A layer with more weights than this is worked in float64, and has no `products` stage.
EXACT_WEIGHTS = 10_000

# Past these sizes the tables show only the likeliest classes and the largest terms.
FEW_CLASSES = 20
FEW_UNITS = 16
