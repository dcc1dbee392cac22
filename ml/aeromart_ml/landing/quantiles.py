"""A linear model of a target's distribution, which gives the probability of exceeding any limit.

A ridge regression estimates the centre, and a median regression on its residuals shifts it. The spread on each side of
the median is a separate regularised regression, so spread and skew depend on the features in a large sample and are
nearly constant in a small one.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri
from sklearn.linear_model import GammaRegressor, RidgeCV
from sklearn.svm import LinearSVR

from aeromart_ml.landing.settings import QuantileParameters
from aeromart_ml.task import SEED, State

Floats = NDArray[np.float64]

QUANTILE_LEVELS = np.array([0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95])
MEDIAN_INDEX = 3

DEFAULT_PARAMETERS = QuantileParameters()

#: The median regression ignores errors within this fraction of the residuals' standard deviation, for stability.
SVR_EPSILON = 0.1

#: The minimum gap between consecutive quantiles, in the target's unit. It keeps them distinct for a constant target.
MIN_QUANTILE_GAP = 1e-6


def fit_quantiles(matrix: Floats, target: Floats, parameters: QuantileParameters = DEFAULT_PARAMETERS) -> State:
    """Fits the model on the standardised `matrix`. Each coefficient vector is an intercept, then a slope per column."""
    alphas = [parameters.ridge_alpha] if parameters.ridge_alpha else np.logspace(-1, 5, 13)
    ridge = RidgeCV(alphas, scoring="neg_mean_squared_error", store_cv_results=True)
    ridge.fit(matrix, target)
    # Leave-one-out residuals estimate the out-of-sample spread, even for a small fleet.
    residuals = target - ridge.cv_results_[:, list(ridge.alphas).index(ridge.alpha_)]
    median_residual, scale = np.median(residuals), residuals.std() or 1.0
    # Linear SVR minimises absolute error, like a median regression, and is much faster than QuantileRegressor.
    shift = LinearSVR(C=1 / parameters.shift_penalty, epsilon=SVR_EPSILON, random_state=SEED)
    shift.fit(matrix, (residuals - median_residual) / scale)
    residuals = residuals - median_residual - scale * shift.predict(matrix)

    log_spreads, multiples = np.zeros((matrix.shape[1] + 1, len(QUANTILE_LEVELS))), np.zeros(len(QUANTILE_LEVELS))
    for side in (-1, 1):
        is_on_side, is_side_level = side * residuals > 0, side * (QUANTILE_LEVELS - 0.5) > 0
        if is_on_side.any():
            spread = GammaRegressor(alpha=parameters.spread_penalty / is_on_side.sum())
            spread.fit(matrix[is_on_side], side * residuals[is_on_side])
            log_spreads[:, is_side_level] = np.r_[spread.intercept_, spread.coef_][:, None]
            multiples[is_side_level] = np.quantile(residuals / spread.predict(matrix), QUANTILE_LEVELS[is_side_level])
    return {
        "median": np.r_[ridge.intercept_ + median_residual, ridge.coef_] + scale * np.r_[shift.intercept_, shift.coef_],
        "log_spreads": log_spreads,
        "multiples": multiples,
    }


def predict_quantiles(coefficients: State, matrix: Floats) -> Floats:
    """Returns one row of strictly increasing quantiles per landing, at QUANTILE_LEVELS."""
    design_matrix = np.column_stack([np.ones(len(matrix)), matrix])
    offsets = np.exp(design_matrix @ coefficients["log_spreads"]) * coefficients["multiples"]
    monotonic_offsets = np.cumsum(np.diff(offsets, prepend=offsets[:, :1]).clip(MIN_QUANTILE_GAP), axis=1)
    medians = design_matrix @ coefficients["median"]
    return np.asarray(medians[:, None] + monotonic_offsets - monotonic_offsets[:, [MEDIAN_INDEX]])


def compute_exceedance_probability(quantiles: Floats, limits: Floats) -> Floats:
    """Returns the probability of exceeding `limits`, by interpolating z-scores between `quantiles`.

    Beyond the outermost quantile, it extrapolates the line from the median through that quantile.
    """
    z_scores, row_indices = ndtri(QUANTILE_LEVELS), np.arange(len(quantiles))
    below_count = (quantiles < limits[:, None]).sum(axis=1)
    is_in_tail = [below_count == 0, below_count == len(QUANTILE_LEVELS)]
    low = np.select(is_in_tail, [0, MEDIAN_INDEX], below_count - 1)
    high = np.select(is_in_tail, [MEDIAN_INDEX, len(QUANTILE_LEVELS) - 1], below_count)
    fraction = (limits - quantiles[row_indices, low]) / (quantiles[row_indices, high] - quantiles[row_indices, low])
    return np.asarray(ndtr(-(z_scores[low] + fraction * (z_scores[high] - z_scores[low]))))
