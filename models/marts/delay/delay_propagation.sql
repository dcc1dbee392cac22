-- Splits each flown flight's departure delay into primary and reactionary minutes, and traces every reactionary minute
-- to the earlier leg of the rotation on which it arose.
{% set rotation = 'partition by tail_number order by moved_at, flight_id' %}

with flown as (
    select
        flight_id,
        airline,
        flight_number,
        tail_number,
        origin,
        destination,
        coalesce(actual_destination, destination) as final_airport,
        upper(delay_code) as delay_code,
        cutoff_departure_at,
        cutoff_arrival_at,
        least({{ get_actual_time_columns() | join(', ') }}) as moved_at,
        {{ minutes_between('cutoff_departure_at', 'departed_at') }} as departure_offset_min,
        case when departure_offset_min < 0 then 0 else departure_offset_min end as departure_delay_min,
        -- A leg without an on-block time is assumed to have kept its scheduled block time.
        greatest({{ minutes_between('cutoff_arrival_at', 'arrived_at') }}, case
            when arrived_at is null then departure_offset_min
        end, 0) as arrival_delay_min
    from {{ ref('int_flights') }}
    where coalesce({{ get_actual_time_columns() | join(', ') }}) is not null and not coalesce(is_cancelled, false)
),

previous_legs as (
    select
        *,
        row_number() over rotation as leg_index,
        lag(flight_id) over rotation as previous_flight_id,
        lag(flight_number) over rotation as previous_flight_number,
        lag(final_airport) over rotation as previous_airport,
        lag(cutoff_arrival_at) over rotation as previous_due_at,
        lag(arrival_delay_min) over rotation as previous_delay_min
    from flown
    window rotation as ({{ rotation }})
),

-- The aircraft's previous leg is the inbound only if it ended at this leg's origin.
turns as (
    select
        *,
        coalesce(tail_number is not null and previous_airport = origin, false) as has_inbound,
        case when has_inbound then {{ minutes_between('previous_due_at', 'cutoff_departure_at') }} end
            as scheduled_turn_min,
        greatest(scheduled_turn_min - {{ setting('delay_propagation_turn_min') }}, 0) as buffer_min
    from previous_legs
),

split as (
    select
        *,
        case
            when departure_delay_min is null then null
            when scheduled_turn_min is null then 0
            else least(departure_delay_min, greatest(previous_delay_min - buffer_min, 0))
        end as reactionary_delay_min,
        coalesce(departure_delay_min - reactionary_delay_min, 0) as primary_min,
        greatest(arrival_delay_min - coalesce(departure_delay_min, 0), 0) as en_route_delay_min
    from turns
),

-- A chain is a run of legs that each inherit delay from the one before. A leg inherits the same share of each part of
-- its inbound's delay: reactionary, primary and en route.
shares as (
    select
        *,
        max(case when coalesce(reactionary_delay_min, 0) = 0 then leg_index end) over rotation as chain_index,
        case
            when reactionary_delay_min > 0
                then reactionary_delay_min / lag(coalesce(departure_delay_min, 0) + en_route_delay_min) over rotation
            else 1
        end as inherited_share
    from split
    where tail_number is not null
    window rotation as ({{ rotation }})
),

chains as (
    select
        flight_id,
        tail_number,
        chain_index,
        leg_index,
        primary_min,
        en_route_delay_min,
        sum(ln(inherited_share)) over (partition by tail_number, chain_index order by leg_index) as log_share
    from shares
),

-- The minutes of each leg that arose on each earlier leg of its chain. The shares of the turns between them multiply.
transfers as (
    select
        earlier.flight_id as source_flight_id,
        earlier.leg_index as source_index,
        later.flight_id,
        exp(later.log_share - earlier.log_share) * (earlier.primary_min + earlier.en_route_delay_min) as transfer_min,
        exp(later.log_share - earlier.log_share) * earlier.en_route_delay_min as en_route_transfer_min
    from chains as earlier
    inner join chains as later
        on
            earlier.tail_number = later.tail_number
            and earlier.chain_index = later.chain_index
            and earlier.leg_index < later.leg_index
),

downstream as (
    select
        source_flight_id as flight_id,
        sum(transfer_min) as delay_min,
        sum(en_route_transfer_min) as en_route_min
    from transfers
    group by source_flight_id
),

roots as (
    select
        flight_id,
        source_flight_id
    from transfers
    qualify row_number() over (partition by flight_id order by round(transfer_min, 6) desc, source_index asc) = 1
),

totals as (
    select
        split.*,
        coalesce(roots.source_flight_id, split.flight_id) as root_flight_id,
        coalesce(downstream.delay_min, 0) as downstream_min,
        coalesce(downstream.en_route_min, 0) as en_route_downstream_min,
        split.primary_min + downstream_min - en_route_downstream_min as total_min
    from split
    left join roots on split.flight_id = roots.flight_id
    left join downstream on split.flight_id = downstream.flight_id
)

select
    flight_id,
    cast({{ to_utc_timestamp('coalesce(cutoff_departure_at, cutoff_arrival_at, moved_at)') }} as date) as scheduled_on,
    airline,
    flight_number,
    tail_number,
    origin,
    destination,
    delay_code,
    case when has_inbound then previous_flight_id end as inbound_flight_id,
    case when has_inbound then previous_flight_number end as inbound_flight_number,
    round(scheduled_turn_min, 4) as scheduled_turn_min,
    root_flight_id,
    round(departure_delay_min - reactionary_delay_min, 4) as primary_delay_min,
    round(reactionary_delay_min, 4) as reactionary_delay_min,
    round(en_route_delay_min, 4) as en_route_delay_min,
    round(downstream_min, 4) as downstream_delay_min,
    round(en_route_downstream_min, 4) as en_route_downstream_delay_min,
    round(total_min, 4) as total_delay_min,
    round(total_min * {{ setting('delay_cost_per_min') }}, 4) as total_delay_cost
from totals
