-- The current forecast of each live flight, in the shape of the prediction log.
with
{% for task, declaration in var('aeromart_tasks').items() %}
    {{ task }}_live as (
        select * from {{ ref('int_' ~ task ~ '__outcomes') }}
        where split = 'live'
    ),

    {{ task }}_published as (
        select
            {% for column in declaration.get('logged_outlook_change', {}) %}
                outlook.{{ column }},
            {% endfor %}
            predictions.*
        from {{ ref(task ~ '_predictions') }} as predictions
        {% if 'logged_outlook_change' in declaration %}
            left join {{ ref('flight_outlook') }} as outlook on predictions.flight_id = outlook.flight_id
        {% endif %}
        where predictions.flight_id in (select live.flight_id from {{ task }}_live as live)
    ),

    {{ task }}_latest_scores as (
        select * from {{ ref(task ~ '_scores') }}
        where
            request_type in ('cutoff', 'current')
            and flight_id in (select live.flight_id from {{ task }}_live as live)
        qualify row_number() over (partition by flight_id, method order by as_of_at desc, request_type asc) = 1
    ){% if not loop.last %},{% endif %}
{% endfor %}

{% for task, declaration in var('aeromart_tasks').items() %}
    {% set logged_columns = declaration.get('logged_columns', {}) %}
    select
        '{{ task }}' as task,
        live.flight_id,
        live.now_at as issued_at,
        live.cutoff_at,
        scores.model_id,
        {% for value in get_score_columns() %}
            {% set column = 'predictions.' ~ logged_columns[value] if value in logged_columns else 'scores.' ~ value %}
            cast({{ column }} as double) as {{ value }},
        {% endfor %}
        {{ row_json('predictions') }} as prediction,
        {{ flatten_custom_features(row_json('features')) }} as features,
        coalesce(scores.as_of_at, features.as_of_at) as moment_at,
        {{ declaration.get('logged_due_at', 'live.due_at') }} as due_at,
        cast(baseline.predicted as double) as baseline_predicted,
        cast(baseline.probability as double) as baseline_probability
    from {{ task }}_live as live
    inner join {{ task }}_published as predictions on live.flight_id = predictions.flight_id
    left join {{ task }}_latest_scores as scores on live.flight_id = scores.flight_id and scores.is_serving
    left join {{ ref('int_' ~ task ~ '__features') }} as features
        on
            live.flight_id = features.flight_id
            and coalesce(scores.request_type, 'cutoff') = features.request_type
            and coalesce(scores.as_of_at = features.as_of_at, true)
    left join {{ task }}_latest_scores as baseline
        on live.flight_id = baseline.flight_id and baseline.method = 'baseline'
    left join {{ ref('stg_flights') }} as flights on live.flight_id = flights.flight_id
    {% if not declaration.get('is_logged_without_model') %}where scores.model_id is not null{% endif %}
    {% if not loop.last %}union all{% endif %}
{% endfor %}
