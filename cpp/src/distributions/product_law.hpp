#pragma once

#include <vector>

#include "bellmix/product.hpp"
#include "contracts/law.hpp"

namespace bellmix {

class ProductLaw final : public Law {
 public:
  // Checks that the parts divide the columns between them.
  explicit ProductLaw(std::vector<Product::Part> parts);

  const std::vector<Product::Part>& parts() const { return parts_; }

  std::string_view kind() const override { return "Product"; }
  Parameters parameters() const override { return {}; }
  void draw(Stream stream, size_t n, double* out) const override;

  std::vector<double> mean() const override { return by_column(&Law::mean); }
  std::vector<double> mode() const override { return by_column(&Law::mode); }
  std::vector<double> covariance() const override;
  std::vector<double> variances() const override { return by_column(&Law::variances); }
  std::vector<double> deviations() const override { return by_column(&Law::deviations); }
  double entropy() const override;

  Distribution marginal(const Columns& columns) const override { return conditional({}, {}, columns); }
  Distribution conditional(const Columns& given, const std::vector<double>& values, const Columns& rest) const override;
  Distribution on_turns(const Turns& turns) const override;

 private:
  std::vector<double> by_column(std::vector<double> (Law::*method)() const) const;

  std::vector<Product::Part> parts_;
};

}  // namespace bellmix
