"""Tables of cells: CSV, workbooks and printed tables."""
