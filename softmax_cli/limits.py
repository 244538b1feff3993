"""The limits that a user can meet. docs/input.md lists those past which input is refused."""

TEXT_BYTES = 50_000_000
ROW_BYTES = 8_000_000
# A workbook is a zip file, which can unpack to a thousand times its size.
WORKBOOK_BYTES = 50_000_000
# A stray cell in the last column makes every row 16,384 wide, however small the file.
WORKBOOK_CELLS = 10_000_000
NESTING = 32
NUMBER_LENGTH = 200
EXPONENT_DIGITS = 9
# e^1010 / (e^1010 + e^1000) is a fair answer, so a typed power may go far past a double.
POWER_OF_E = 1_000_000
DIGITS = 50
FORMULAS = 20
FORMULA_LENGTH = 300
# A longer name would leave no room for its lines.
FORMULA_NAME_LENGTH = 40
# Of a derivative, in operations and operands. Nobody could read a larger one, or hand it in.
DERIVATIVE_SIZE = 600
# The Jacobian has the square of this many entries.
JACOBIAN_CLASSES = 1000
# Tables of more classes than this take long to draw, and nobody reads them.
SHOWN_CLASSES = 1000
# No matrix of attention may have more entries than the scores of this many tokens.
ATTENTION_TOKENS = 2048
TEMPERATURES = 20
# A made-up problem is to be evaluated by hand.
PRACTICE_UNITS = 12
PRACTICE_CLASSES = 10
# A taller matrix would run off a page, and nobody works a wider one by hand.
ROWS_ON_A_PAGE = 40
COLUMNS_ON_A_PAGE = 100
QUESTIONS = 50
# Of a sheet of answers, or of a roster.
SHEET_ROWS = 100_000
# Students times questions, where each student gets a page or their own numbers. Each problem of
# a student's own takes about 0.2 MB until the marks are written.
OWN_PROBLEMS = 5000

# Past the rest, the work goes on in another way.

# A problem with more weights times samples than this is evaluated in float64.
EXACT_PRODUCTS = 10_000
# With --exact, a form of more characters than this gives way to its decimal.
EXACT_FORM_LENGTH = 60
# Past these sizes the tables show only the likeliest classes, the largest terms and the first
# samples.
FEW_CLASSES = 20
FEW_UNITS = 16
FEW_SAMPLES = 8
# A page to hand in works each sample, query or temperature, if there are no more than this.
WORKED_ON_A_PAGE = 4
