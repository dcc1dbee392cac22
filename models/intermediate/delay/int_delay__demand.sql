-- How many flights were scheduled around each request's flight, in the timetable known at its as-of time.

{% set step_min = get_time_step_min() %}
-- Demand counts the flights due within half an hour either side, and earlier demand those in the three hours before.
{% set around_steps, earlier_steps = 30 // step_min, 3 * 60 // step_min %}
-- A request joins only the timetable rows in its bucket of this many steps, which includes a margin on each side.
{% set bucket_steps = 12 %}

with movements as (
    select
        true as is_departure,
        origin as airport,
        floor(due_out_minute / {{ step_min }}) as due_step,
        known_at,
        until_at
    from {{ ref('int_delay__legs') }}
    where is_operating
    union all
    select
        false as is_departure,
        destination as airport,
        floor(due_in_minute / {{ step_min }}) as due_step,
        known_at,
        until_at
    from {{ ref('int_delay__legs') }}
    where is_operating and due_in_minute is not null
),

counts as (
    select
        *,
        count(*) as flights
    from movements
    group by is_departure, airport, due_step, known_at, until_at
),

timetable as (
    select
        *,
        {{ explode_range(
            'floor((due_step - ' ~ around_steps ~ ') / ' ~ bucket_steps ~ ')',
            'floor((due_step + case when is_departure then ' ~ earlier_steps ~ ' else ' ~ around_steps ~ ' end) / '
            ~ bucket_steps ~ ')'
        ) }} as step_bucket
    from counts
),

requested as (
    select
        request_key,
        as_of_at,
        true as is_departure,
        origin as airport,
        floor(due_out_minute / {{ step_min }}) as due_step
    from {{ ref('int_delay__requests') }}
    where is_for_departure
    union all
    select
        request_key,
        as_of_at,
        false as is_departure,
        destination as airport,
        floor(due_in_minute / {{ step_min }}) as due_step
    from {{ ref('int_delay__requests') }}
    where is_for_departure
),

nearby as (
    select
        requested.request_key,
        requested.is_departure,
        requested.due_step - timetable.due_step as steps_before,
        timetable.flights
    from requested
    inner join timetable
        on
            requested.is_departure = timetable.is_departure
            and requested.airport = timetable.airport
            and cast(floor(requested.due_step / {{ bucket_steps }}) as bigint) = timetable.step_bucket
    where {{ is_valid_at('timetable', 'requested.as_of_at') }}
)

select
    request_key,
    cast(sum(case when is_departure and abs(steps_before) <= {{ around_steps }} then flights end) as bigint)
        as origin_demand,
    cast(sum(case when is_departure and steps_before between 0 and {{ earlier_steps }} then flights end) as bigint)
        as origin_earlier_demand,
    cast(sum(case when not is_departure and abs(steps_before) <= {{ around_steps }} then flights end) as bigint)
        as destination_demand
from nearby
group by request_key
