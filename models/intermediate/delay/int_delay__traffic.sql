-- Recent delay and the backlog of overdue flights, for each traffic flow and time step that a request needs.
-- A flow is the flights from an airport, to an airport or of an airline, or all flights.

{% set step_min = get_time_step_min() %}
-- Three hours of departures are enough to show the state of a flow. The last hour shows a change, and the last day
-- what remains of an earlier disruption.
{% set hour_steps, recent_steps, day_steps = 60 // step_min, 3 * 60 // step_min, 24 * 60 // step_min %}
-- An overdue flight is in the backlog for at most this long, whether it later departs or is cancelled.
{% set max_backlog_min = 4 * 60 %}
-- A longer delay is specific to its flight, and says nothing more about the flow.
{% set max_delay_min = 3 * 60 %}

with request_flows as (
    select
        requests.as_of_step as step,
        {{ explode(array_of("
            'from ' || requests.origin, 'from ' || requests.destination, 'to ' || requests.destination,
            'by ' || requests.airline, 'from ' || inbound.origin, 'all',
            case when requests.is_for_departure then 'to ' || requests.origin end
        ")) }} as flow
    from {{ ref('int_delay__requests') }} as requests
    left join {{ ref('int_delay__inbound') }} as inbound on requests.request_key = inbound.request_key
),

flow_steps as (
    select distinct
        flow,
        step
    from request_flows
    where flow is not null
),

-- The steps in which a flight counts: as first reported while its departure is recent, and while it is overdue.
intervals as (
    select
        legs.origin,
        legs.destination,
        legs.airline,
        ceil({{ to_epoch_minute('flights.departure_known_at') }} / {{ step_min }}) as from_step,
        from_step + {{ recent_steps }} as until_step,
        {{ clamp_to_seconds(
            minutes_between('flights.cutoff_departure_at', 'flights.first_departed_at'), max_delay_min
        ) }} as delay_s,
        null as due_step
    from {{ ref('int_flights') }} as flights
    inner join {{ ref('int_delay__legs') }} as legs
        on flights.flight_id = legs.flight_id and {{ is_valid_at('legs', 'flights.departure_known_at') }}
    union all
    select
        origin,
        destination,
        airline,
        ceil(greatest(due_out_minute, {{ to_epoch_minute('known_at') }}) / {{ step_min }}) as from_step,
        ceil(
            least(out_minute, {{ to_epoch_minute('until_at') }}, due_out_minute + {{ max_backlog_min }})
            / {{ step_min }}
        ) as until_step,
        null as delay_s,
        ceil(due_out_minute / {{ step_min }}) as due_step
    from {{ ref('int_delay__legs') }}
    where is_operating
),

-- A request reads the day up to the flow's latest departure, which may itself be a day old.
flow_intervals as (
    select
        *,
        {{ explode(array_of("'from ' || origin, 'to ' || destination, 'by ' || airline, 'all'")) }} as flow
    from intervals
    where from_step < until_step and from_step >= (select min(flow_steps.step) from flow_steps) - {{ 2 * day_steps }}
),

-- The counts are doubles, which DuckDB sums faster than integers.
totals as (
    select
        flow,
        cast(from_step as integer) as from_step,
        cast(until_step as integer) as until_step,
        1e0 * count(delay_s) as departures,
        1e0 * count(case when delay_s >= {{ 60 * get_late_threshold_min() }} then 1 end) as late_departures,
        sum(delay_s) as delay_s,
        1e0 * count(due_step) as overdue_flights,
        sum(1e0 * due_step) as overdue_due_steps
    from flow_intervals
    where flow is not null
    group by flow, from_step, until_step
),

-- Each interval is in the bucket of every hour that it overlaps, so that a step joins only those of its hour.
buckets as (
    select
        *,
        {{ explode_range('floor(from_step / ' ~ hour_steps ~ ')', 'floor((until_step - 1) / ' ~ hour_steps ~ ')') }}
            as hour_bucket
    from totals
),

recent as (
    select
        flow_steps.flow,
        flow_steps.step,
        sum(case when flow_steps.step - buckets.from_step < {{ hour_steps }} then buckets.departures end)
            as hour_departures,
        sum(case when flow_steps.step - buckets.from_step < {{ hour_steps }} then buckets.delay_s end) as hour_delay_s,
        sum(buckets.departures) as departures,
        sum(buckets.late_departures) as late_departures,
        sum(buckets.delay_s) as delay_s,
        sum(buckets.overdue_flights) as backlog,
        coalesce(flow_steps.step * backlog - sum(buckets.overdue_due_steps), 0) as waited_steps
    from flow_steps
    inner join buckets
        on
            flow_steps.flow = buckets.flow
            and cast(floor(flow_steps.step / {{ hour_steps }}) as bigint) = buckets.hour_bucket
    where flow_steps.step >= buckets.from_step and flow_steps.step < buckets.until_step
    group by flow_steps.flow, flow_steps.step
),

daily as (
    select
        flow,
        from_step,
        sum(delay_s) over last_day / 60 / sum(departures) over last_day as delay_min
    from totals
    where departures > 0
    window last_day as (partition by flow order by from_step range {{ day_steps - 1 }} preceding)
),

-- A flow without a reported departure in the last day has no row, since its overdue flights may just be unreported.
active_flows as (
    select
        flow_steps.flow,
        flow_steps.step,
        daily.delay_min as day_delay_min
    from flow_steps
    {{ asof_join('daily', 'flow_steps.flow = daily.flow', 'flow_steps.step', 'daily.from_step') }}
    where flow_steps.step - daily.from_step < {{ day_steps }}
)

select
    active_flows.flow,
    active_flows.step,
    round(recent.hour_delay_s / 60 / nullif(recent.hour_departures, 0), 2) as hour_delay_min,
    round(recent.delay_s / 60 / nullif(recent.departures, 0), 2) as recent_delay_min,
    round(active_flows.day_delay_min, 2) as day_delay_min,
    round(100 * recent.late_departures / nullif(recent.departures, 0), 2) as late_pct,
    coalesce(recent.backlog, 0) as backlog,
    round(100 * recent.backlog / (recent.backlog + recent.departures), 2) as backlog_pct,
    -- The minutes that the backlog has waited so far, per flight that is in it or has recently departed.
    round({{ step_min }} * recent.waited_steps / (recent.backlog + recent.departures), 2) as waiting_min
from active_flows
left join recent on active_flows.flow = recent.flow and active_flows.step = recent.step
