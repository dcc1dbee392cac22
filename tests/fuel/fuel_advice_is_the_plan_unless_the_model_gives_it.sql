select flight_id
from {{ ref('fuel_predictions') }}
where
    advised_trip_fuel_kg is null
    or (advice_basis != 'model' and advised_trip_fuel_kg != planned_trip_fuel_kg)
    or (advice_basis = 'model' and advised_trip_fuel_kg < predicted_trip_fuel_kg)
