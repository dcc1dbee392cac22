-- For each request, its aircraft's legs from the last one that had departed up to the requested flight, as known at
-- the as-of time. Each has its projected times, from known times, estimates, slots, retimes, turns and block times.
-- There are two projections: `scheduled` assumes scheduled block times and quick turns, and `likely` uses the route's
-- rolling means, and corrects estimates by the airline's mean error.

-- A leg due out more than this before the requested flight does not affect it, even if it never departed.
{% set lookback_min = 24 * 60 %}
-- No airliner turns in less, so a shorter scheduled turn is a conflict.
{% set min_possible_turn_min = 10 %}
-- A leg that has not arrived this long after its projected time has most likely arrived without a report.
{% set unreported_min = 2 * 60 %}
{% set rotation = 'partition by request_key order by planned_out_minute, flight_id' %}
{% set later_legs = rotation ~ ' rows between 1 following and unbounded following' %}
{% set leg_columns = [
    'flight_id', 'service', 'route', 'origin', 'destination', 'actual_destination', 'planned_out_minute',
    'due_out_minute', 'block_min', 'estimated_out_minute', 'estimated_in_minute', 'is_estimate_late',
    'is_arrival_estimate_en_route', 'slot_minute', 'out_minute', 'takeoff_minute', 'landed_minute', 'in_minute',
] %}
{% set request_columns = ['request_key', 'as_of_minute', 'as_of_day', 'is_tail_planned'] %}

-- Each leg is in the bucket of its day and of the next, so that a request joins only two days of its tail's legs.
with legs as (
    select
        *,
        {{ explode_range(
            'floor(planned_out_minute / ' ~ lookback_min ~ ')', 'floor(planned_out_minute / ' ~ lookback_min ~ ') + 1'
        ) }} as day_bucket
    from {{ ref('int_delay__legs') }}
    where tail_number is not null and is_operating
),

airports as (
    select * from {{ ref('stg_airports') }}
),

-- The requested flight and, until it has departed, its tail's earlier legs.
request_legs as (
    select
        {{ (request_columns + leg_columns) | join(', ') }},
        true as is_requested
    from {{ ref('int_delay__requests') }}
    union all
    select
        requests.{{ request_columns | join(', requests.') }},
        legs.{{ leg_columns | join(', legs.') }},
        false as is_requested
    from {{ ref('int_delay__requests') }} as requests
    inner join legs
        on
            requests.tail_number = legs.tail_number
            and cast(floor(requests.planned_out_minute / {{ lookback_min }}) as bigint) = legs.day_bucket
    where
        (requests.is_for_departure or not requests.has_departed)
        and legs.flight_id != requests.flight_id
        and {{ is_valid_at('legs', 'requests.as_of_at') }}
        and legs.planned_out_minute >= requests.planned_out_minute - {{ lookback_min }}
        and (legs.planned_out_minute, legs.flight_id) < (requests.planned_out_minute, requests.flight_id)
),

known_legs as (
    select
        * {{ exclude_columns('out_minute, takeoff_minute, landed_minute, in_minute') }},
        {% for movement in ['out', 'takeoff', 'landed', 'in'] %}
            {{ null_if_after(movement ~ '_minute', 'as_of_minute') }} as known_{{ movement }}_minute,
        {% endfor %}
        case
            when coalesce(known_landed_minute, known_in_minute) is null then destination
            else coalesce(actual_destination, destination)
        end as known_destination
    from request_legs
),

-- Drops the legs before the last one that had departed.
remaining_legs as (
    select
        *,
        lag(known_destination) over rotation as previous_destination,
        due_out_minute - lag(due_out_minute + block_min) over rotation as scheduled_turn_min,
        -- A retime of the previous leg delays this one, and is no conflict.
        due_out_minute - lag(planned_out_minute + block_min) over rotation as planned_turn_min,
        lag(known_out_minute - due_out_minute) over rotation as previous_delay_min
    from known_legs
    window rotation as ({{ rotation }})
    qualify count(case when not is_requested then known_out_minute end) over ({{ later_legs }}) = 0
),

turns as (
    select
        remaining_legs.*,
        -- If the previous leg ended at another airport, the aircraft must also fly a leg that the input lacks.
        coalesce(case
            when remaining_legs.previous_destination != remaining_legs.origin
                then {{ get_quick_turn_min() }} + {{ estimate_block_min(
                    distance_nm('previous.latitude', 'previous.longitude', 'origins.latitude', 'origins.longitude')
                ) }}
        end, 0) as unseen_leg_min,
        coalesce(
            remaining_legs.planned_turn_min - unseen_leg_min < {{ min_possible_turn_min }}
            and remaining_legs.known_out_minute is null,
            false
        ) as has_conflict,
        -- An airline that schedules short turns is assumed to achieve them.
        greatest(least(remaining_legs.planned_turn_min, {{ get_min_turn_min() }}), {{ min_possible_turn_min }})
            as min_turn_min,
        least({{ get_quick_turn_min() }}, greatest(remaining_legs.planned_turn_min, {{ get_min_turn_min() }}))
            as quick_turn_min
    from remaining_legs
    left join airports as previous on remaining_legs.previous_destination = previous.icao
    left join airports as origins on remaining_legs.origin = origins.icao
),

timed_legs as (
    select
        turns.*,
        times.* {{ exclude_columns('route, as_of_day') }}
    from turns
    left join {{ ref('int_delay__route_times') }} as times
        on turns.route = times.route and turns.as_of_day = times.as_of_day
),

-- Each leg's durations and times regardless of earlier legs. A time that is not known is projected from the last one
-- that is. An estimate of arrival before the as-of time is stale.
unconstrained_legs as (
    select
        *,
        quick_turn_min as scheduled_required_turn_min,
        block_min as scheduled_block_min,
        greatest(due_out_minute, as_of_minute, estimated_out_minute, slot_minute - {{ get_taxi_out_min() }})
            as scheduled_own_out_minute,
        case
            when known_out_minute is null then greatest(scheduled_own_out_minute + block_min, estimated_in_minute)
            when estimated_in_minute > as_of_minute then estimated_in_minute
            else coalesce(known_takeoff_minute - {{ get_taxi_out_min() }}, known_out_minute) + block_min
        end as scheduled_unbounded_in_minute,
        {{ get_taxi_in_min() }} as scheduled_taxi_in_min,

        greatest(coalesce(mean_turn_min, quick_turn_min), min_turn_min) as likely_required_turn_min,
        block_min + coalesce(mean_overrun_min, 0) as likely_block_min,
        coalesce(mean_taxi_out_min, {{ get_taxi_out_min() }}) as likely_taxi_out_min,
        coalesce(mean_airborne_min, likely_block_min - likely_taxi_out_min) as likely_airborne_min,
        case when is_estimate_late then coalesce(departure_estimate_error_min, 0) else 0 end as estimate_error_min,
        estimated_out_minute + estimate_error_min as likely_estimated_out_minute,
        slot_minute - likely_taxi_out_min as likely_slot_out_minute,
        greatest(due_out_minute, as_of_minute, likely_estimated_out_minute, likely_slot_out_minute)
            as likely_own_out_minute,
        case
            when known_out_minute is null then likely_own_out_minute + likely_block_min
            when known_takeoff_minute is not null then known_takeoff_minute + likely_airborne_min
            -- Without a history of take-off times, a missing one does not show that the aircraft is on the ground.
            else
                greatest(
                    known_out_minute + likely_block_min,
                    case
                        when as_of_minute - known_out_minute < {{ unreported_min }}
                            then as_of_minute + mean_airborne_min
                    end,
                    slot_minute + likely_airborne_min
                )
        end as flown_in_minute,
        case
            when known_out_minute is null
                then greatest(flown_in_minute, estimated_in_minute + estimate_error_min + likely_block_min - block_min)
            when is_arrival_estimate_en_route and estimated_in_minute > as_of_minute
                then estimated_in_minute + coalesce(arrival_estimate_error_min, 0)
            else flown_in_minute
        end as likely_unbounded_in_minute,
        coalesce(mean_taxi_in_min, {{ get_taxi_in_min() }}) as likely_taxi_in_min
    from timed_legs
),

bounded_legs as (
    select
        *,
        {% for kind in ['scheduled', 'likely'] %}
            coalesce(
                known_in_minute,
                known_landed_minute + {{ kind }}_taxi_in_min,
                case
                    when as_of_minute - {{ kind }}_unbounded_in_minute > {{ unreported_min }}
                        then {{ kind }}_unbounded_in_minute
                end,
                greatest({{ kind }}_unbounded_in_minute, as_of_minute)
            ) as {{ kind }}_own_in_minute,
            -- A sum of whole seconds does not depend on the order of addition.
            sum(round(60 * (unseen_leg_min + {{ kind }}_required_turn_min + coalesce({{ kind }}_block_min, 0))))
                over ({{ rotation }} rows unbounded preceding)
            / 60 as {{ kind }}_total_min{% if not loop.last %},{% endif %}
        {% endfor %}
    from unconstrained_legs
    -- A planned rotation with a conflict will be changed, so the legs before the conflict are dropped. They remain in
    -- the totals, of which only differences are used.
    qualify count(case when has_conflict and is_tail_planned then 1 end) over ({{ later_legs }}) = 0
)

-- A leg arrives no sooner than any earlier leg does, plus the turns and block times between them.
select
    request_key,
    flight_id,
    is_requested,
    row_number() over ({{ rotation }}) as leg_number,
    as_of_minute,
    service,
    origin,
    due_out_minute,
    block_min,
    estimated_in_minute,
    known_out_minute,
    known_takeoff_minute,
    known_landed_minute,
    known_in_minute,
    previous_delay_min,
    scheduled_turn_min,
    unseen_leg_min,
    has_conflict,
    min_turn_min,
    likely_estimated_out_minute,
    likely_slot_out_minute,
    flown_in_minute,
    turn_history_known_at,
    mean_turn_min,
    mean_overrun_min,
    mean_taxi_out_min,
    mean_airborne_min,
    airborne_sd_min,
    mean_taxi_in_min,
    taxi_in_sd_min,
    {% for kind in ['scheduled', 'likely'] %}
        {{ kind }}_total_min - coalesce({{ kind }}_block_min, 0)
        + max({{ kind }}_own_in_minute - {{ kind }}_total_min) over earlier as {{ kind }}_ready_minute,
        greatest({{ kind }}_own_out_minute, {{ kind }}_ready_minute) as {{ kind }}_out_minute,
        greatest({{ kind }}_own_in_minute, case
            when known_out_minute is null then {{ kind }}_ready_minute + coalesce({{ kind }}_block_min, 0)
        end) as {{ kind }}_in_minute,
    {% endfor %}
    -- What decides each projected time. An estimate that only repeats the schedule decides nothing.
    case likely_out_minute
        when likely_ready_minute then 'inbound'
        when as_of_minute then 'elapsed time'
        when due_out_minute then case when due_out_minute > planned_out_minute then 'retime' else 'schedule' end
        when likely_slot_out_minute then 'slot'
        else case when is_estimate_late then 'estimate' else 'schedule' end
    end as departure_source,
    case
        when
            known_landed_minute is null and likely_in_minute = likely_unbounded_in_minute
            and abs(likely_in_minute - flown_in_minute) > 1
            then 'arrival estimate'
        when known_out_minute is null then departure_source
        else 'movement'
    end as arrival_source
from bounded_legs
window earlier as ({{ rotation }} rows between unbounded preceding and 1 preceding)
