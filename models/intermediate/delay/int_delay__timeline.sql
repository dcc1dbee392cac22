-- The final off-block and on-block forecasts of live flights and of revisions. The models forecast each event alone.
-- Here an aircraft's events with the same as-of time are put in order: the median, the mean and both ends of the
-- interval of each come at least a minimum turn or a minimum block time after those of the event before.

-- No flight takes less than this share of its scheduled block time.
{% set min_block_share = 0.7 %}
{% set scores = ['lower', 'predicted', 'expected', 'upper'] %}
{% set event_order = 'order by planned_departure_at, flight_id, event_index' %}

with departures as (
    select
        scores.*,
        outcomes.split,
        outcomes.due_at
    from {{ ref('delay_scores') }} as scores
    inner join {{ ref('int_delay__outcomes') }} as outcomes on scores.flight_id = outcomes.flight_id
    where scores.is_serving
),

events as (
    {% for task, forecasts in [('delay', 'departures'), ('arrival_delay', ref('int_arrival_delay__forecasts'))] %}
        select
            '{{ task }}' as task,
            {{ loop.index }} as event_index,
            forecasts.flight_id,
            forecasts.as_of_at,
            forecasts.request_type,
            forecasts.request_type = 'revision' as is_revision,
            forecasts.{{ scores | join(', forecasts.') }},
            forecasts.probability,
            {{ to_epoch_minute('forecasts.due_at') }} as due_minute,
            coalesce(features.tail_number, forecasts.flight_id) as aircraft,
            features.planned_departure_at,
            {{ min_block_share }}e0 * greatest(features.scheduled_block_min, 0) as min_block_min,
            {% if loop.first %}
                -- An aircraft that is at another airport, with no time to come back, does not fly this leg.
                case
                    when not (features.has_rotation_conflict and features.inbound_unseen_leg_min > 0)
                        then features.inbound_flight_id
                end as previous_flight_id,
                features.min_turn_min as min_gap_min,
                -- An inbound leg that has arrived has no forecast.
                case
                    when features.inbound_status = 'arrived'
                        then features.min_turn_min - features.inbound_ground_time_min
                end as floor_min
            {% else %}
                forecasts.flight_id as previous_flight_id,
                {{ min_block_share }}e0 * greatest(features.scheduled_block_min, 0) as min_gap_min,
                null as floor_min
            {% endif %}
        from {{ forecasts }} as forecasts
        inner join {{ ref('int_' ~ task ~ '__features') }} as features
            on {{ is_same_request('forecasts', 'features') }}
        where
            forecasts.request_type = 'revision'
            or (
                forecasts.split = 'live'
                and (forecasts.request_type = 'current' or forecasts.as_of_at < forecasts.cutoff_at)
            )
        {% if not loop.last %}union all{% endif %}
    {% endfor %}
),

links as (
    select
        *,
        case when previous_flight_id = lag(flight_id) over rotation then 0 else 1 end as chain_starts,
        -- If the inbound leg has no on-block forecast, the event before a departure is that leg's departure.
        round(60 * (min_gap_min + case
            when event_index = 1 and lag(event_index) over rotation = 1 then lag(min_block_min) over rotation else 0
        end)) as gap_s
    from events
    window rotation as (partition by aircraft, as_of_at, is_revision {{ event_order }})
),

chains as (
    select
        *,
        sum(chain_starts) over rotation as chain_index,
        due_minute - sum(gap_s) over rotation / 60 as offset_minute
    from links
    window rotation as (partition by aircraft, as_of_at, is_revision {{ event_order }} rows unbounded preceding)
),

floors as (
    select
        *,
        {% for score in scores %}
            greatest(
                -offset_minute + max(offset_minute + greatest({{ score }}, floor_min)) over earlier, floor_min
            ) as {{ score }}_floor_min{% if not loop.last %},{% endif %}
        {% endfor %}
    from chains
    window earlier as (
        partition by aircraft, as_of_at, is_revision, chain_index {{ event_order }}
        rows between unbounded preceding and 1 preceding
    )
),

ordered as (
    select
        *,
        {% for score in scores %}
            greatest({{ score }}, {{ score }}_floor_min) as {{ score }}_min{% if not loop.last %},{% endif %}
        {% endfor %}
    from floors
)

select
    task,
    flight_id,
    as_of_at,
    request_type,
    {% for score in scores %}
        {{ score }}_min as {{ score }},
    {% endfor %}
    -- The probability is raised if a quantile has been moved past the late threshold.
    case
        {% for score in ['lower', 'predicted', 'upper'] %}
            when {{ score }} < {{ get_late_threshold_min() }} and {{ score }}_min >= {{ get_late_threshold_min() }}
                then greatest(probability, {{ estimate_late_probability('lower_min', 'predicted_min', 'upper_min') }})
        {% endfor %}
        else probability
    end as probability
from ordered
