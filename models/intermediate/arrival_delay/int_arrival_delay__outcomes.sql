-- Each flight's label, with its split.
{{ config(materialized='view') }}

select
    labels.* {{ exclude_columns('is_live') }},
    {{ assign_split('labels', 'training') }} as split,
    training.validation_from,
    training.test_from
from {{ ref('int_arrival_delay__labels') }} as labels
cross join {{ ref('arrival_delay_training') }} as training
