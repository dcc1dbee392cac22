{# `text` as a JSON string, with its quotes. #}
{% macro quote_json(text) -%}
    {{ adapter.dispatch('quote_json', 'aeromart')(text) }}
{%- endmacro %}

{% macro default__quote_json(text) -%}
    cast(to_json({{ text }}) as string)
{%- endmacro %}

{% macro spark__quote_json(text) -%}
    regexp_replace(to_json(array({{ text }})), '^.|.$', '')
{%- endmacro %}


{# One row for each entry of the JSON object in `text`, in a select list: a struct of `key` and `value`, both text. #}
{% macro explode_json_entries(text) -%}
    {{ explode('map_entries(' ~ adapter.dispatch('json_to_map', 'aeromart')(text) ~ ')') }}
{%- endmacro %}

{% macro default__json_to_map(text) -%}
    cast(cast({{ text }} as json) as map(varchar, varchar))
{%- endmacro %}

{% macro spark__json_to_map(text) -%}
    from_json({{ text }}, 'map<string, string>')
{%- endmacro %}
