-- Rolling means of departure delay, of turn, taxi and block times, and of the error of estimates, as they stood when
-- each movement became known.
-- They use each movement as it was first reported, so that a later correction rewrites no history.
{{ config(materialized='incremental', meta={'window_column': 'known_at'}) }}

-- Four weeks contain each weekday equally often.
{% set window_days = 28 %}
-- Only a turn with less than this left before scheduled departure shows how quickly one can be done.
{% set tight_turn_min = 50 %}
-- A row is the mean of `measure` over the latest `flights` with the same `key`. The mean also counts `prior` flights
-- with a value of zero, which shrinks that of a small sample. Thirty flights are a month of a daily service, and
-- twenty are a few days of a tail or the last hours of a busy airport.
{% set histories = [
    {'event': 'departure', 'measure': 'delay', 'key': 'service', 'flights': 30, 'prior': 2},
    {'event': 'departure', 'measure': 'delay', 'key': 'time_band', 'flights': 150, 'prior': 2},
    {'event': 'departure', 'measure': 'delay', 'key': 'tail_number', 'flights': 20, 'prior': 2},
    {'event': 'departure', 'measure': 'turn', 'key': 'station', 'flights': 30, 'prior': 0},
    {'event': 'departure', 'measure': 'turn', 'key': 'airline', 'flights': 300, 'prior': 0},
    {'event': 'completion', 'measure': 'overrun', 'key': 'route', 'flights': 20, 'prior': 2},
    {'event': 'completion', 'measure': 'overrun', 'key': 'origin', 'flights': 20, 'prior': 2},
    {'event': 'completion', 'measure': 'overrun', 'key': 'destination', 'flights': 20, 'prior': 2},
    {'event': 'completion', 'measure': 'overrun', 'key': 'service', 'flights': 30, 'prior': 0},
    {'event': 'takeoff', 'measure': 'taxi_out', 'key': 'station', 'flights': 300, 'prior': 0},
    {'event': 'takeoff', 'measure': 'taxi_out', 'key': 'time_band', 'flights': 100, 'prior': 0},
    {'event': 'takeoff', 'measure': 'taxi_out', 'key': 'origin', 'flights': 10, 'prior': 0},
    {'event': 'completion', 'measure': 'airborne', 'key': 'route', 'flights': 40, 'prior': 0, 'has_sd': true},
    {'event': 'completion', 'measure': 'airborne', 'key': 'city_pair', 'flights': 3, 'prior': 0},
    {'event': 'completion', 'measure': 'airborne_overrun', 'key': 'destination', 'flights': 10, 'prior': 0},
    {'event': 'completion', 'measure': 'taxi_in', 'key': 'arrival_station', 'flights': 100, 'prior': 0, 'has_sd': true},
    {'event': 'departure', 'measure': 'departure_estimate_error', 'key': 'airline', 'flights': 200, 'prior': 5},
    {'event': 'completion', 'measure': 'arrival_estimate_error', 'key': 'airline', 'flights': 200, 'prior': 5},
] %}

-- Each flight's first reported take-off.
with takeoffs as (
    select
        flight_id,
        min_by(takeoff_minute, known_at) filter (where is_takeoff_known) as takeoff_minute,
        min(greatest(takeoff_minute, known_minute)) filter (where is_takeoff_known) as takeoff_known_minute
    from (
        select
            *,
            {{ to_epoch_minute('known_at') }} as known_minute,
            takeoff_minute < coalesce({{ to_epoch_minute('until_at') }}, takeoff_minute + 1)
            and takeoff_minute <= {{ to_epoch_minute(watermark('flights')) }} as is_takeoff_known
        from {{ ref('int_delay__legs') }}
    ) as states
    group by flight_id
),

-- The mean of the estimates that each flight was given before it departed, and before it arrived.
estimates as (
    select
        legs.flight_id,
        avg(distinct case
            when legs.is_estimate_late and legs.known_at < flights.first_departed_at
                then round(60 * legs.estimated_out_minute)
        end) / 60 as out_minute,
        avg(distinct case
            when legs.is_arrival_estimate_en_route and legs.known_at < flights.first_arrived_at
                then round(60 * legs.estimated_in_minute)
        end) / 60 as in_minute
    from {{ ref('int_delay__legs') }} as legs
    inner join {{ ref('int_flights') }} as flights on legs.flight_id = flights.flight_id
    where coalesce(legs.estimated_out_minute, legs.estimated_in_minute) is not null
    group by legs.flight_id
),

departures as (
    select
        legs.flight_id,
        legs.carrier as airline,
        legs.tail_number,
        legs.origin,
        legs.destination,
        legs.service,
        legs.station,
        legs.time_band,
        legs.route,
        legs.arrival_station,
        legs.origin || ' ' || legs.destination as city_pair,
        legs.due_out_minute,
        flights.departure_known_at,
        flights.arrival_known_at,
        greatest(flights.departure_known_at, flights.arrival_known_at) as completion_known_at,
        greatest(flights.departure_known_at, {{ from_epoch_seconds('60 * takeoffs.takeoff_known_minute') }})
            as takeoff_known_at,
        {{ to_epoch_minute('flights.first_departed_at') }} as departed_minute,
        {{ to_epoch_minute('flights.first_arrived_at') }} as arrived_minute,
        {{ minutes_between('flights.cutoff_departure_at', 'flights.first_departed_at') }} as delay_min,
        case
            when departed_minute <= arrived_minute
                then arrived_minute - departed_minute - (legs.due_in_minute - legs.due_out_minute)
        end as overrun_min,
        -- The overrun without that of the taxi-out, for a leg that has already taken off.
        case
            when arrivals.takeoff_minute between departed_minute and arrived_minute
                then overrun_min - (arrivals.takeoff_minute - departed_minute - {{ get_taxi_out_min() }})
        end as airborne_overrun_min,
        case when departed_minute <= takeoffs.takeoff_minute then takeoffs.takeoff_minute - departed_minute end
            as taxi_out_min,
        -- From take-off to on-block.
        case when airborne_overrun_min between -120 and 120 then arrived_minute - arrivals.takeoff_minute end
            as airborne_min,
        case when arrivals.landed_minute <= arrived_minute then arrived_minute - arrivals.landed_minute end
            as taxi_in_min,
        departed_minute - estimates.out_minute as departure_estimate_error_min,
        arrived_minute - estimates.in_minute as arrival_estimate_error_min
    from {{ ref('int_flights') }} as flights
    inner join {{ ref('int_delay__legs') }} as legs
        on flights.flight_id = legs.flight_id and {{ is_valid_at('legs', 'flights.departure_known_at') }}
    left join {{ ref('int_delay__legs') }} as arrivals
        on flights.flight_id = arrivals.flight_id and {{ is_valid_at('arrivals', 'flights.arrival_known_at') }}
    left join takeoffs on flights.flight_id = takeoffs.flight_id
    left join estimates on flights.flight_id = estimates.flight_id
),

turns as (
    select
        *,
        case
            when
                tail_number is not null
                and lag(destination) over rotation = origin
                and lag(arrival_known_at) over rotation <= departure_known_at
                then lag(arrived_minute) over rotation
        end as at_gate_minute
    from departures
    window rotation as (partition by tail_number order by departure_known_at, departed_minute, flight_id)
),

measures as (
    select
        *,
        {% for event in ['departure', 'takeoff', 'completion'] %}
            -- Orders the events without ties: the time in nanoseconds, rounded up to a millisecond, plus a tie-breaker.
            1000000 * {{ epoch_milliseconds(event ~ '_known_at', 'ceil') }} + row_number() over (
                partition by {{ epoch_milliseconds(event ~ '_known_at', 'ceil') }}
                order by {{ event }}_known_at, flight_id
            ) as {{ event }}_sequence,
        {% endfor %}
        {{ clamp_to_seconds('delay_min', max_min=60) }} as delay_s,
        -- With so low a limit, the mean shows only a tendency to leave early.
        {{ clamp_to_seconds('delay_min', max_min=5) }} as pushback_s,
        -- A longer turn was waiting for something else.
        case
            when due_out_minute - at_gate_minute < {{ tight_turn_min }} and at_gate_minute <= departed_minute
                then {{ clamp_to_seconds('departed_minute - at_gate_minute', max_min=100) }}
        end as turn_s,
        -- A longer overrun is a diversion or a return to the gate.
        {{ clamp_to_seconds('overrun_min', max_min=40, min_min=-60) }} as overrun_s,
        {{ clamp_to_seconds('airborne_overrun_min', max_min=40, min_min=-60) }} as airborne_overrun_s,
        {{ clamp_to_seconds('taxi_out_min', max_min=90) }} as taxi_out_s,
        round(60 * airborne_min) as airborne_s,
        {{ clamp_to_seconds('taxi_in_min', max_min=40) }} as taxi_in_s,
        {{ clamp_to_seconds('departure_estimate_error_min', max_min=90, min_min=-90) }} as departure_estimate_error_s,
        {{ clamp_to_seconds('arrival_estimate_error_min', max_min=60, min_min=-60) }} as arrival_estimate_error_s
    from turns
    where greatest(completion_known_at, takeoff_known_at) >= {{ lookback_from('delay', days=window_days) }}
),

means as (
    {% for history in histories %}
        {% set known_at, sequence = history.event ~ '_known_at', history.event ~ '_sequence' %}
        -- The extra half millisecond includes every event of exactly window_days ago, whatever its tie-breaker.
        {% set window = [history.key, sequence, history.flights, window_days * 86400 * 10 ** 9 + 500000] %}
        select
            '{{ history.measure }}_by_{{ history.key }}' as history,
            {{ history.key }} as group_key,
            {{ known_at }} as known_at,
            {{ rolling('count(*)', *window) }} + {{ history.prior }} as flight_count,
            {{ rolling('sum(' ~ history.measure ~ '_s)', *window) }} as total_s,
            {{ rolling('sum(pushback_s)', *window) if history.measure == 'delay' else 'null' }} as total_pushback_s,
            {{ rolling('sum(power(' ~ history.measure ~ '_s, 2))', *window) if history.has_sd else 'null' }}
                as total_squares
        from measures
        where {{ history.key }} is not null and {{ history.measure }}_s is not null
        -- Of events that became known at the same time, only the last includes them all.
        qualify
            lead({{ known_at }}) over (partition by {{ history.key }} order by {{ sequence }})
            is distinct from {{ known_at }}
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
)

select
    history,
    group_key,
    known_at,
    {{ round_stable('total_s / flight_count / 60', 2) }} as mean_min,
    round(total_pushback_s / flight_count / 60, 2) as mean_pushback_min,
    case
        when total_squares is not null and flight_count > 1
            then round(sqrt(greatest(total_squares - total_s * total_s / flight_count, 0) / (flight_count - 1)) / 60, 2)
    end as sd_min
from means
{% if is_incremental() %}
    where known_at >= {{ recompute_from('delay') }}
{% endif %}
