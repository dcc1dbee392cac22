-- The status of each request's inbound leg, and the slack that it leaves before the requested flight.
with legs as (
    select
        *,
        coalesce(known_out_minute, scheduled_out_minute) - due_out_minute as departure_delay_min
    from {{ ref('int_delay__rotations') }}
    where not is_requested
),

-- The leg before the requested flight. Only the first leg of a rotation can have departed.
inbound_legs as (
    select
        *,
        coalesce(lag(departure_delay_min) over rotation, previous_delay_min) as second_leg_delay_min,
        first_value(known_out_minute) over rotation as last_known_out_minute,
        first_value(known_out_minute - due_out_minute) over rotation as last_known_delay_min
    from legs
    window rotation as (partition by request_key order by leg_number)
    qualify lead(leg_number) over (partition by request_key order by leg_number) is null
)

select
    legs.request_key,
    legs.service,
    legs.origin,
    legs.flight_id as inbound_flight_id,
    {{ from_epoch_seconds('60 * legs.last_known_out_minute') }} as inbound_departed_at,
    case
        when legs.known_in_minute is not null then 'arrived'
        when legs.known_landed_minute is not null then 'landed'
        when legs.known_takeoff_minute is not null then 'airborne'
        when legs.known_out_minute is not null then 'under way'
        when legs.due_out_minute < legs.as_of_minute then 'overdue'
        else 'not yet due'
    end as inbound_status,
    round(requested.unseen_leg_min, 2) as inbound_unseen_leg_min,
    round(requested.scheduled_turn_min, 2) as inbound_scheduled_turn_min,
    requested.scheduled_turn_min - requested.unseen_leg_min < {{ get_min_turn_min() }} as inbound_is_unplanned_turn,
    round(requested.due_out_minute - legs.due_out_minute, 2) as inbound_due_before_min,
    round(requests.reference_minute - legs.scheduled_in_minute, 2) as inbound_ground_time_min,
    round(inbound_ground_time_min - {{ get_quick_turn_min() }} - requested.unseen_leg_min, 2) as inbound_slack_min,
    round(legs.scheduled_in_minute - legs.as_of_minute, 2) as inbound_in_after_min,
    round(requests.reference_minute - legs.estimated_in_minute, 2) as inbound_estimated_ground_time_min,
    round(requests.reference_minute - legs.known_takeoff_minute, 2) as inbound_takeoff_before_min,
    round(legs.departure_delay_min, 2) as inbound_departure_delay_min,
    case
        when inbound_status in ('arrived', 'landed')
            then round(legs.scheduled_in_minute - legs.due_out_minute - legs.block_min, 2)
    end as inbound_arrival_delay_min,
    round(legs.due_out_minute - legs.scheduled_ready_minute, 2) as inbound_own_slack_min,
    round(legs.scheduled_turn_min, 2) as inbound_own_turn_min,
    round(legs.second_leg_delay_min, 2) as inbound_second_leg_delay_min,
    round(legs.last_known_delay_min, 2) as inbound_last_known_delay_min,
    case when legs.last_known_out_minute is not null then cast(legs.leg_number as integer) end
        as inbound_last_known_legs_back,
    legs.block_min as inbound_block_min,
    round(requests.reference_minute - legs.likely_in_minute, 2) as inbound_likely_ground_time_min,
    round(requests.reference_minute - requested.likely_ready_minute, 2) as inbound_likely_slack_min,
    round(requested.likely_ready_minute - legs.as_of_minute, 2) as inbound_likely_wait_min
from inbound_legs as legs
inner join {{ ref('int_delay__rotations') }} as requested
    on legs.request_key = requested.request_key and requested.is_requested
inner join {{ ref('int_delay__requests') }} as requests on legs.request_key = requests.request_key
