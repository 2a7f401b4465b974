#include "spectra/model/fits/least_squares.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_multifit_nlinear.h>

#include <cmath>
#include <memory>

namespace muster::spectra {

double MinimiseSquares(size_t points, std::vector<double>& parameters, Residual residual) {
  constexpr size_t kMostSteps = 500;
  constexpr double kTolerance = 1e-10;
  gsl_set_error_handler_off();  // The default aborts.
  gsl_multifit_nlinear_fdf problem{.n = points, .p = parameters.size(), .params = &residual};
  problem.f = [](const gsl_vector* at, void* data, gsl_vector* out) {
    for (size_t i = 0; i < out->size; ++i) {
      // A step to where the model has no value is one that makes things worse.
      const double value = (*static_cast<Residual*>(data))(i, {at->data, at->size}, {});
      gsl_vector_set(out, i, std::isfinite(value) ? value : 1e100);
    }
    return int{GSL_SUCCESS};
  };
  problem.df = [](const gsl_vector* at, void* data, gsl_matrix* out) {
    for (size_t i = 0; i < out->size1; ++i)
      (*static_cast<Residual*>(data))(i, {at->data, at->size}, {gsl_matrix_ptr(out, i, 0), at->size});
    return int{GSL_SUCCESS};
  };
  gsl_multifit_nlinear_parameters method = gsl_multifit_nlinear_default_parameters();
  method.solver = gsl_multifit_nlinear_solver_mcholesky;
  const std::unique_ptr<gsl_multifit_nlinear_workspace, decltype(&gsl_multifit_nlinear_free)> space(
      gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &method, points, parameters.size()),
      gsl_multifit_nlinear_free);
  if (!space) throw std::bad_alloc();
  gsl_vector_view start = gsl_vector_view_array(parameters.data(), parameters.size());
  gsl_multifit_nlinear_init(&start.vector, &problem, space.get());
  int reason = 0;
  gsl_multifit_nlinear_driver(kMostSteps, kTolerance, kTolerance, 0, nullptr, nullptr, &reason, space.get());
  gsl_vector_memcpy(&start.vector, gsl_multifit_nlinear_position(space.get()));
  return std::pow(gsl_blas_dnrm2(gsl_multifit_nlinear_residual(space.get())), 2);
}

std::vector<double> StandardErrors(size_t points, std::span<const double> parameters, Residual row) {
  const size_t size = parameters.size();
  std::vector<double> gradient(size);
  std::vector<double> cells(size * size);
  const gsl_vector_view vector = gsl_vector_view_array(gradient.data(), size);
  gsl_matrix_view matrix = gsl_matrix_view_array(cells.data(), size, size);
  for (size_t i = 0; i < points; ++i) {
    row(i, parameters, gradient);
    gsl_blas_dsyr(CblasLower, 1, &vector.vector, &matrix.matrix);
  }
  gsl_set_error_handler_off();
  if (gsl_linalg_cholesky_decomp1(&matrix.matrix) != GSL_SUCCESS ||
      gsl_linalg_cholesky_invert(&matrix.matrix) != GSL_SUCCESS)
    return {};
  std::vector<double> errors(size);
  for (size_t i = 0; i < size; ++i) errors[i] = std::sqrt(cells[i * size + i]);
  return errors;
}

}  // namespace muster::spectra
