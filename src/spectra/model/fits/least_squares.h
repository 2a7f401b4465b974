#pragma once

#include <span>
#include <vector>

#include "base/function_ref.h"

namespace muster::spectra {

// Gives the residual of one point and, unless `gradient` is empty, its derivative by each parameter.
using Residual = FunctionRef<double(size_t point, std::span<const double> parameters, std::span<double> gradient)>;

// Moves `parameters` to a least sum of squares, by GSL's Levenberg-Marquardt, and returns that sum.
double MinimiseSquares(size_t points, std::vector<double>& parameters, Residual residual);

// The roots of the diagonal of the inverse of J'J, where row i of J is the gradient that `row` gives. Empty if that is
// singular.
std::vector<double> StandardErrors(size_t points, std::span<const double> parameters, Residual row);

}  // namespace muster::spectra
