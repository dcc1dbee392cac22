"""The optional Spark target: the same dbt models on Spark, and the same Python beside it."""
