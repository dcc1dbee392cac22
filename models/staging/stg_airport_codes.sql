-- Each code that may name an airport, ICAO or IATA, with the ICAO code that the marts use.
select
    code,
    icao
from {{ input('airport_codes') }}
