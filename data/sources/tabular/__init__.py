"""CSV, Excel and Parquet files as tables."""

SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx", ".xlsm")
DECIMAL_VARIABLE = "SKETCHSQL_DECIMAL_MARK"
