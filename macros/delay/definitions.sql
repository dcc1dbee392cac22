{# A departure this many minutes after schedule, or more, is late: the industry's on-time rule. #}
{% macro get_late_threshold_min() %}
    {{ return(15) }}
{% endmacro %}


{# The tasks that predict minutes after a schedule, as a SQL list. #}
{% macro get_delay_tasks() -%}
    ('delay', 'arrival_delay')
{%- endmacro %}


{# The assumed time from off-block to take-off. #}
{% macro get_taxi_out_min() %}
    {{ return(15) }}
{% endmacro %}


{# The assumed time from touchdown to on-block. #}
{% macro get_taxi_in_min() %}
    {{ return(7) }}
{% endmacro %}


{# A quick turn of a narrow-body. The models learn how each airline differs from it. #}
{% macro get_quick_turn_min() %}
    {{ return(35) }}
{% endmacro %}


{# The minimum turn. Few timetables plan a shorter one, which therefore suggests a change of aircraft on the day. #}
{% macro get_min_turn_min() %}
    {{ return(20) }}
{% endmacro %}


{# A delay outside these limits is far more likely to come from a wrong date than to be true. #}
{% macro get_delay_limits_min() %}
    {{ return((-3 * 60, 3 * 24 * 60)) }}
{% endmacro %}


{# Traffic and demand are counted in time steps of this many minutes, which gives fewer rows than flights. #}
{% macro get_time_step_min() %}
    {{ return(5) }}
{% endmacro %}


{# The block time of a leg that has no scheduled arrival: taxi and climb, then cruise at 450 kt. #}
{% macro estimate_block_min(distance_nm) -%}
    (35 + {{ distance_nm }} / 7.5)
{%- endmacro %}


{# A timestamp as minutes since 1970, for plain arithmetic. The names of such columns end in _minute. #}
{% macro to_epoch_minute(timestamp) -%}
    ({{ epoch_seconds(timestamp) }} / 60)
{%- endmacro %}


{#
    Clamps `minutes` to between `min_min` and `max_min`, so that an outlier cannot dominate a mean. Returns whole seconds,
    whose sum does not depend on the order of addition. Null stays null.
#}
{% macro clamp_to_seconds(minutes, max_min, min_min=-20) -%}
    case when {{ minutes }} is not null then round(60e0 * least(greatest({{ minutes }}, {{ min_min }}), {{ max_min }})) end
{%- endmacro %}


{#
    The probability of being late, from a delay's median and 90% interval. Each side is half of a logistic distribution,
    whose 95% quantile is ln(19) scales from its median. The small offset makes a quantile at the threshold late.
#}
{% macro estimate_late_probability(lower, median, upper) -%}
    {%- set excess = '(' ~ median ~ ' - ' ~ get_late_threshold_min() ~ ' + 1e-9)' -%}
    (1 / (1 + exp(least(-ln(19) * {{ excess }} / greatest(
        case when {{ excess }} > 0 then {{ median }} - {{ lower }} else {{ upper }} - {{ median }} end, 1e-9
    ), 50))))
{%- endmacro %}


{# A forecast of `delay_min` as a time. It is rounded up to the second, so that it is never before the as-of time. #}
{% macro add_delay(scheduled_at, delay_min) -%}
    {{ add_seconds(scheduled_at, 'ceil(60 * ' ~ delay_min ~ ' - 1e-4)') }}
{%- endmacro %}


{# Whether two rows are of the same request. #}
{% macro is_same_request(left, right) -%}
    {{ left }}.flight_id = {{ right }}.flight_id and {{ left }}.as_of_at = {{ right }}.as_of_at
    and {{ left }}.request_type = {{ right }}.request_type
{%- endmacro %}
