// Compiled once per instruction set, with BELLMIX_LEVEL naming it.

#include "kernels/bessel.hpp"
#include "kernels/blocks.hpp"
#include "kernels/circle.hpp"
#include "kernels/distances.hpp"
#include "kernels/draws.hpp"
#include "kernels/gaps.hpp"
#include "kernels/log_bessel.hpp"
#include "kernels/moments.hpp"
#include "kernels/posterior.hpp"
#include "kernels/student.hpp"
#include "kernels/student_quantiles.hpp"
#include "kernels/triangles.hpp"

#define BELLMIX_QUOTE(level) #level
#define BELLMIX_NAME(level) BELLMIX_QUOTE(level)

namespace bellmix::levels {

extern const Kernels BELLMIX_LEVEL;
constinit const Kernels BELLMIX_LEVEL = {
    .name = BELLMIX_NAME(BELLMIX_LEVEL),
    .gather = gather,
    .blank_idle_rows = blank_idle_rows,
    .mark_observed = mark_observed,
    .scatter = scatter,
    .fill_columns = fill_columns,
    .subtract_from_columns = subtract_from_columns,
    .extend_range = extend_range,
    .unit_circle = unit_circle,
    .unit_rows = unit_rows,
    .linear_scores = linear_scores,
    .highest_scores = highest_scores,
    .add_interval = add_interval,
    .full_distances = full_distances,
    .diagonal_distances = diagonal_distances<false>,
    .transform = transform,
    .full_moments = full_moments,
    .diagonal_moments = diagonal_moments<false>,
    .cross_products = cross_products,
    .normalise = normalise,
    .removal_costs = removal_costs,
    .largest = largest,
    .observed_distances = diagonal_distances<true>,
    .observed_moments = diagonal_moments<true>,
    .mark_gaps = mark_gaps,
    .find_gaps = find_gaps,
    .condition_on_observed = condition_on_observed,
    .add_gap_covariances = add_gap_covariances,
    .student_log_kernel = student_log_kernel,
    .student_weights = student_weights,
    .dot = dot,
    .add_multiple = add_multiple,
    .cholesky_part = cholesky_part,
    .invert_columns = invert_columns,
    .triangle_square = triangle_square,
    .whitened_excess = whitened_excess,
    .transposed_product = transposed_product,
    .exp = exp_values,
    .log = log_values,
    .student_log_density = student_log_density,
    .student_log_densities = student_log_densities,
    .student_tail = student_tail,
    .student_quantile = student_quantile,
    .wrapped_normal = wrapped_normal,
    .projected_normal = projected_normal,
    .atan2 = angles_of,
    .turn_offsets = turn_offsets,
    .von_mises_log_density = von_mises_log_density,
    .wrap = wrap,
    .bessel_ratio = bessel_ratio,
    .bessel_ratio_inverse = bessel_ratio_inverse,
    .log_bessel_i = log_bessel_i,
    .uniform_draws = uniform_draws,
    .student_draws = student_draws,
    .log_gamma_draws = log_gamma_draws,
    .von_mises_draws = von_mises_draws,
};

}  // namespace bellmix::levels
