#pragma once

#include "contracts/law.hpp"

namespace bellmix {

// A multivariate Gaussian or t law, however it keeps its matrix.
class EllipticalLaw : public Law {
 public:
  EllipticalLaw(const Parameters& parameters, bool has_df);

  std::optional<double> df() const override { return df_; }
  void draw(Stream stream, size_t n, double* out) const override;
  std::vector<double> mean() const override;
  std::vector<double> covariance() const override;
  std::vector<double> variances() const override;
  std::vector<double> deviations() const override;
  std::vector<double> mode() const override { return loc_; }
  double entropy() const override;

 protected:
  bool has_df() const { return has_df_; }
  const std::vector<double>& loc() const { return loc_; }
  // The location, then these, and then any df.
  Parameters parameters_around(Parameters matrix) const;
  // Of one column, from its squared scale.
  Distribution univariate(double loc, double variance, double df) const;
  // Given so many columns at this squared distance, t's matrix is this multiple of the Gaussian's.
  double widening(size_t given, double distance) const {
    return df_ < kInf ? (df_ + distance) / (df_ + real(given)) : 1;
  }

  virtual double entry(size_t i, size_t j) const = 0;
  virtual double log_determinant() const = 0;
  // Writes a block of Gaussian rows about zero. They are the draws from `first` on. Branch d of the stream is taken.
  virtual void draw_block(Stream stream, size_t first, size_t padded, double* x) const = 0;

 private:
  void draw_stretches(std::uint64_t key, size_t n, double* out) const;

  bool has_df_;
  double df_;
  std::vector<double> loc_;
};

}  // namespace bellmix
