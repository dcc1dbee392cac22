-- What was known about each flight at its cut-off.
-- On Spark it is a table, so that other tools can read its files.
{{ config(materialized='view' if target.type == 'duckdb' else 'table') }}

select * {{ exclude_columns('as_of_at, request_type') }}
from {{ ref('int_arrival_delay__features') }}
where request_type = 'cutoff'
