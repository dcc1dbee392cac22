{% macro get_task_names() %}
    {{ return(var('aeromart_tasks') | list) }}
{% endmacro %}


{# `task` and the tasks that are built with it. See `built_with` in aeromart/tasks.py. #}
{% macro list_build_group(task) %}
    {% set tasks, names = var('aeromart_tasks'), [] %}
    {% for name in tasks if tasks[name].get('built_with', name) == tasks[task].get('built_with', task) %}
        {% do names.append(name) %}
    {% endfor %}
    {{ return(names) }}
{% endmacro %}


{# A setting's value. It is read from a table, so a user's text never becomes SQL or Jinja. #}
{% macro setting(name) -%}
    (select settings.{{ name }} from {{ input('settings') }} as settings)
{%- endmacro %}


{# The --as-of time, or else the latest watermark of any input. Never the wall clock. #}
{% macro now() -%}
    (select max(watermarks.now_at) from {{ ref('stg_watermarks') }} as watermarks)
{%- endmacro %}


{# The time up to which an input is complete. For an input without timestamps, this is now(). #}
{% macro watermark(table) -%}
    (
        select max(coalesce(watermarks.clock_at, watermarks.now_at)) from {{ ref('stg_watermarks') }} as watermarks
        where watermarks.input_table = '{{ table }}'
    )
{%- endmacro %}


{# Whether a fact with this timestamp is known at --as-of. True if either is null. #}
{% macro is_known(timestamp) -%}
    coalesce({{ timestamp }} <= {{ setting('as_of') }}, true)
{%- endmacro %}


{# A task's stored models. <task>_training writes the table itself, so that no dbt option can drop or empty it. #}
{% macro registry(task) -%}
    {%- do ref(task ~ '_training') -%}
    {{ source('ml', task ~ '_registry').render() }}
{%- endmacro %}


{# Both versions' scores from each of a task's retrainings. <task>_training writes this table beside the registry. #}
{% macro version_scores(task) -%}
    {%- do ref(task ~ '_training') -%}
    {{ source('ml', task ~ '_registry').replace_path(identifier=task ~ '_version_scores').render() }}
{%- endmacro %}


{# The columns that every task's scores have, null where they do not apply. #}
{% macro get_score_columns() %}
    {{ return(['predicted', 'advised', 'expected', 'probability', 'lower', 'upper']) }}
{% endmacro %}
