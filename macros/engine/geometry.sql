{# Great-circle distance by the haversine formula, on a sphere of the Earth's mean radius. #}
{% macro distance_nm(from_latitude, from_longitude, to_latitude, to_longitude) -%}
    (2 * 3440.065 * asin(sqrt(abs(
        0.999999999999 * (
            power(sin(radians({{ to_latitude }} - {{ from_latitude }}) / 2), 2)
            + cos(radians({{ from_latitude }})) * cos(radians({{ to_latitude }}))
            * power(sin(radians({{ to_longitude }} - {{ from_longitude }}) / 2), 2)
        )
    ))))
    {#- The factor just under 1 keeps rounding at the antipodes inside asin's domain. -#}
{%- endmacro %}
