"""A warehouse for airline operations. This package is the application around the dbt project."""

import os

# XGBoost's idle threads would otherwise spin, and take cores from the SQL that dbt runs beside a training.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
