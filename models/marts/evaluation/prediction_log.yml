models:
  - name: prediction_log
    description: Every live prediction as it was issued, never rewritten, with its outcome once known. One row a task, flight, time of issue and revision.
    columns:
      - name: task
        data_type: varchar
        description: "{{ doc('task') }}"
      - name: flight_id
        data_type: varchar
        description: "{{ doc('flight_id') }}"
      - name: issued_at
        data_type: timestamptz
        description: Now, in the build or live refresh that issued it.
      - name: cutoff_at
        data_type: timestamptz
        description: The flight's cut-off, as it stood then.
      - name: model_id
        data_type: varchar
        description: The model that made it, in `models`. Null for a fuel entry without a model.
      - name: predicted
        data_type: double
        description: The best estimate, in kg for fuel, minutes for delay and arrival, and metres for landing.
      - name: advised
        data_type: double
        description: Trip fuel with its safety margin. {{ doc('fuel_below_plan') }}
      - name: expected
        data_type: double
        description: The mean forecast, where the best estimate is a median.
      - name: probability
        data_type: double
        description: Probability of a delay of 15 minutes or more, or of a long landing.
      - name: lower
        data_type: double
        description: Lower end of the 90% interval.
      - name: upper
        data_type: double
        description: Upper end of the 90% interval.
      - name: prediction
        data_type: varchar
        description: The flight's whole row of the task's prediction mart then, as JSON. For delay it also has `expected_landing_at` of `flight_outlook`.
      - name: features
        data_type: varchar
        description: The features that it was made from, as JSON.
      - name: moment_at
        data_type: timestamptz
        description: The as-of time of its features. Before `issued_at` if the task's feed was behind.
      - name: due_at
        data_type: timestamptz
        description: What its lead time counts down to. The scheduled departure for fuel and delay, the scheduled arrival for arrival_delay, and the predicted landing for arrival.
      - name: baseline_predicted
        data_type: double
        description: The baseline's estimate at the same as-of time.
      - name: baseline_probability
        data_type: double
        description: The baseline's probability at the same as-of time.
      - name: revision
        data_type: integer
        description: 1, or higher where corrected input or another model changed the prediction for the same `issued_at`.
      - name: logged_at
        data_type: timestamptz
        description: Wall-clock time of the build's start, or of the live refresh. Long after `issued_at` where `--as-of` steps through history.
      - name: is_latest
        data_type: boolean
        description: Whether this entry was logged last, of the flight's entries for the task.
      - name: actual
        data_type: double
        description: The outcome, with any later correction. It stays when the flight's files are removed, and minutes keep counting from the time that they first did.
      - name: actual_event
        data_type: boolean
        description: Whether the event of `probability` happened.
      - name: actual_known_at
        data_type: timestamptz
        description: When the outcome became known.
      - name: exclusion_reason
        data_type: varchar
        description: Why the flight has no usable outcome, if it will not get one.
      - name: logged_flight_id
        data_type: varchar
        description: The flight's ID when the entry was logged. It differs from `flight_id` if that has since gained a date.
