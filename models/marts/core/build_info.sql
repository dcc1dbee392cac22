select
    watermarks.input_table,
    cast(coalesce(tables.rows_kept, 0) as bigint) as input_rows,
    watermarks.latest_fact_at,
    watermarks.clock_at,
    watermarks.behind_min,
    watermarks.is_behind,
    watermarks.now_at,
    {{ setting('is_simulated') }} as is_simulated,
    {{ setting('format_version') }} as format_version
from {{ ref('stg_watermarks') }} as watermarks
left join {{ ref('input_tables') }} as tables on watermarks.input_table = tables.input_table
