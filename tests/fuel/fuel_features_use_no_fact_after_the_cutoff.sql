select flight_id
from {{ ref('fuel_features') }}
where
    cutoff_at < greatest(
        risk_assessed_at,
        performance_valid_at,
        airline_history_known_at,
        type_history_known_at,
        tail_history_known_at,
        route_history_known_at,
        route_type_history_known_at,
        service_history_known_at,
        corridor_history_known_at,
        destination_history_known_at
    )
