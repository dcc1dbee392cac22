"""The learning: data frames in, data frames out. It imports neither dbt nor duckdb."""
