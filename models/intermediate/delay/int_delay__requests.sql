-- Each as-of time at which a flight to recompute is forecast, with the flight's state at that time. A request is for
-- the flight's departure, for its arrival, or for both.

-- A flight has requests until it departs or arrives, or is this long overdue.
{% set max_overdue_min = 6 * 60 %}
-- The nth labelled flight has training requests before its scheduled departure with probability sample_size / n, so
-- their number grows only logarithmically. Delay.sample_requests reduces them to an even sample of this size.
{% set sample_size = 40000 %}
-- Every overdue flight has training requests at this interval, since such flights are few and have the largest errors.
{% set overdue_interval_min = 40 %}
-- A sampled flight has training requests at this interval from off-block to on-block.
{% set en_route_interval_min = 70 %}
-- Training requests before the cut-off are spread evenly on a log scale, up to this long before it.
{% set max_advance_min = 36 * 60 %}

with labels as (
    select
        *,
        count(actual) over (order by cutoff_at) as labelled_rank
    from {{ ref('int_delay__labels') }}
),

flights as (
    select
        labels.*,
        arrivals.actual as actual_arrival_delay_min,
        arrivals.is_live as is_arrival_live,
        {{ to_epoch_minute('labels.cutoff_at') }} as cutoff_minute,
        {{ to_epoch_minute('labels.due_at') }} as due_minute,
        {{ to_epoch_minute('arrivals.due_at') }} as arrival_due_minute,
        case when labels.actual is not null then due_minute + least(labels.actual, {{ max_overdue_min }} + 1e-3) end
            as end_minute,
        case
            when arrivals.actual is not null
                then arrival_due_minute + least(arrivals.actual, {{ max_overdue_min }} + 1e-3)
        end as arrival_end_minute,
        -- Pseudo-random numbers from 0 to 1, which depend only on flight_id.
        {{ stable_fraction('labels.flight_id') }} as sample_fraction,
        1e3 * sample_fraction % 1 as phase,
        sample_fraction * labels.labelled_rank < {{ sample_size }} as is_sampled
    from labels
    left join {{ ref('int_arrival_delay__labels') }} as arrivals on labels.flight_id = arrivals.flight_id
    where labels.cutoff_at >= {{ recompute_from('delay') }}
),

revision_hours as (
    select
        *,
        {{ explode_range('ceil(cutoff_minute / 60)', 'ceil(greatest(end_minute, arrival_end_minute) / 60) - 1') }}
            as epoch_hour
    from flights
    where ceil(cutoff_minute / 60) < ceil(greatest(end_minute, arrival_end_minute) / 60)
),

overdue_intervals as (
    select
        *,
        {{ explode_range(0, 'ceil((end_minute - due_minute) / ' ~ overdue_interval_min ~ ')') }} as interval_index
    from flights
    where end_minute > due_minute
),

en_route_intervals as (
    select
        *,
        {{ explode_range(0, 'ceil((arrival_end_minute - end_minute) / ' ~ en_route_interval_min ~ ')') }}
            as interval_index
    from flights
    where is_sampled and arrival_end_minute > end_minute
),

-- Before the cut-off, between the cut-off and scheduled departure, overdue, and en route.
training_times as (
    select
        flight_id,
        cutoff_minute - power({{ max_advance_min }}, 0.4 + 0.6 * phase) as as_of_minute,
        end_minute as until_minute
    from flights
    where is_sampled and 1e6 * sample_fraction % 1 < 0.5
    union all
    select
        flight_id,
        due_minute - power(phase, 1.5) * (due_minute - cutoff_minute) as as_of_minute,
        end_minute as until_minute
    from flights
    where is_sampled
    union all
    select
        flight_id,
        due_minute + 1 + {{ overdue_interval_min }} * (interval_index + phase) as as_of_minute,
        end_minute as until_minute
    from overdue_intervals
    union all
    select
        flight_id,
        ceil(end_minute) + {{ en_route_interval_min }} * (interval_index + phase) as as_of_minute,
        arrival_end_minute as until_minute
    from en_route_intervals
),

request_times as (
    select
        flight_id,
        least(cutoff_at, {{ watermark('flights') }}) as as_of_at,
        'cutoff' as request_type
    from flights
    union all
    select
        flight_id,
        {{ watermark('flights') }} as as_of_at,
        'current' as request_type
    from flights
    where (is_live or is_arrival_live) and cutoff_at <= {{ watermark('flights') }}
    union all
    select
        flight_id,
        {{ from_epoch_seconds('3600 * epoch_hour') }} as as_of_at,
        'revision' as request_type
    from revision_hours
    union all
    -- This condition leaks nothing: a user also knows that the flight has not departed, or not arrived.
    select distinct
        flight_id,
        {{ from_epoch_seconds('60 * floor(as_of_minute)') }} as as_of_at,
        'training' as request_type
    from training_times
    where floor(as_of_minute) < until_minute
),

requests as (
    select
        request_times.*,
        flights.cutoff_at,
        flights.due_minute,
        flights.arrival_due_minute,
        flights.actual as actual_delay_min,
        flights.actual_arrival_delay_min,
        {{ to_epoch_minute('request_times.as_of_at') }} as as_of_minute,
        coalesce(case request_times.request_type
            when 'cutoff' then true
            when 'current' then flights.is_live
            else as_of_minute < flights.end_minute
        end, false) as is_for_departure,
        coalesce(case request_times.request_type
            when 'cutoff' then flights.arrival_due_minute is not null
            when 'current' then flights.is_arrival_live
            else as_of_minute < flights.arrival_end_minute
        end, false) as is_for_arrival
    from request_times
    inner join flights on request_times.flight_id = flights.flight_id
)

select
    {{ hash_key('requests.flight_id, reverse(requests.flight_id), requests.as_of_at, requests.request_type') }}
        as request_key,
    requests.* {{ exclude_columns('flight_id, due_minute, arrival_due_minute') }},
    {% set reported_columns = [
        'estimated_out_minute', 'estimated_in_minute', 'slot_minute',
        'out_minute', 'takeoff_minute', 'landed_minute', 'in_minute',
    ] %}
    legs.* {{ exclude_columns('until_at, is_first, is_operating, is_dated, ' ~ reported_columns | join(', ')) }},
    {% for column in reported_columns %}
        case when legs.known_at <= requests.as_of_at then legs.{{ column }} end as {{ column }},
    {% endfor %}
    cast(floor(requests.as_of_minute / {{ get_time_step_min() }}) as bigint) as as_of_step,
    cast(floor(requests.as_of_minute / (24 * 60)) as bigint) as as_of_day,
    -- Delay is measured from these times. A retime after the cut-off changes due_out_minute, but not these.
    case when requests.as_of_at < requests.cutoff_at then legs.due_out_minute else requests.due_minute end
        as reference_minute,
    case
        when requests.as_of_at < requests.cutoff_at then coalesce(legs.due_in_minute, requests.arrival_due_minute)
        else requests.arrival_due_minute
    end as arrival_reference_minute,
    coalesce(legs.known_at <= requests.as_of_at and legs.out_minute <= requests.as_of_minute, false) as has_departed,
    -- Otherwise the request is for a past flight with one undated row, whose tail is the one that flew.
    legs.is_dated or requests.request_type = 'current'
    or (requests.request_type = 'cutoff' and requests.as_of_at < requests.cutoff_at) as is_tail_planned
from requests
inner join {{ ref('int_delay__legs') }} as legs
    on requests.flight_id = legs.flight_id and {{ is_forecast_state_at('legs', 'requests.as_of_at') }}
-- No flight is forecast before it is listed, so the model is not trained on such times.
where requests.request_type != 'training' or legs.known_at <= requests.as_of_at
