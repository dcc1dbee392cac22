# `dbt build --selector fuel` builds one task and the shared marts, in a warehouse that has been built whole before.
selectors:
  - name: fuel
    definition:
      union:
        - "fqn:*"
        - exclude: ["aeromart.*.delay.*", "aeromart.*.arrival_delay.*", "aeromart.*.arrival.*", "aeromart.*.landing.*"]
  - name: delay
    definition:
      union:
        - "fqn:*"
        - exclude: ["aeromart.*.fuel.*", "aeromart.*.arrival.*", "aeromart.*.landing.*"]
  - name: arrival
    definition:
      union:
        - "fqn:*"
        - exclude: ["aeromart.*.fuel.*", "aeromart.*.delay.*", "aeromart.*.arrival_delay.*", "aeromart.*.landing.*"]
  - name: landing
    definition:
      union:
        - "fqn:*"
        - exclude: ["aeromart.*.fuel.*", "aeromart.*.delay.*", "aeromart.*.arrival_delay.*", "aeromart.*.arrival.*"]
