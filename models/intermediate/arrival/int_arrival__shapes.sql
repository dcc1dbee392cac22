-- The length, speed and net turn of each arrival's flown path, and whether it held or went around.
{{ config(materialized='incremental', meta={'window_column': 'first_seen_at'}) }}

-- Nearly a full circle within one lap's time. Joining a final from the far side takes up to 270°.
{% set holding_turn_deg = 330 %}
-- A go-around regains this much height, and needs at least this long to come back.
{% set go_around_ft, circuit_s = 600, 120 %}

select
    track_key,
    first_seen_at,
    max(flown_nm) as path_nm,
    3600 * path_nm / nullif(max(time_s) - min(time_s), 0) as mean_speed_kt,
    round(coalesce(sum(turn_deg), 0), 3) as net_turn_deg,
    -- The circuit after a go-around is a full circle too, and is not holding.
    count(*) filter (where abs(lap_turn_deg) >= {{ holding_turn_deg }} and regained_ft is null) > 0 as is_holding,
    count(*) filter (where regained_ft >= {{ go_around_ft }} and landed_s - time_s >= {{ circuit_s }}) > 1
        as is_go_around
from {{ ref('int_arrival__flown') }}
group by track_key, first_seen_at
