{#
    The errors of the best estimate and the quality of its interval, as aggregates over scored flights. Squared errors
    evaluate the mean forecast where a method gives one, since that is the forecast which minimises them.
#}
{% macro aggregate_errors() -%}
    avg(abs(predicted - actual)) as mae,
    avg(predicted - actual) as bias,
    avg(power(coalesce(expected, predicted) - actual, 2)) as mse,
    sqrt(mse) as rmse,
    1 - mse / nullif(var_pop(actual), 0) as r2,
    avg(100e0 * cast(actual between lower and upper as integer)) as interval_coverage_pct,
    avg(upper - lower) as interval_width
{%- endmacro %}


{# Turns a CTE with a column for each metric into rows of model_metrics. A metric that is null gives no row. #}
{% macro unpivot_metrics(wide, metrics, keys='task, method, split, segment_kind, segment') -%}
    select {{ keys }}, metric, value, flights
    from (
        select
            {{ keys }}, cast(flights as bigint) as flights,
            {%- for metric in metrics %}
            cast({{ metric }} as double) as {{ metric }}{{ ',' if not loop.last }}
            {%- endfor %}
        from {{ wide }}
    ) as typed
    unpivot (value for metric in ({{ metrics | join(', ') }}))
{%- endmacro %}
