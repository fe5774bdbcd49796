#pragma once

#include "em/sample.hpp"
#include "em/summary.hpp"
#include "support/errors.hpp"

namespace bellmix {

// The three things that the driver asks of data, wherever they are.
class Source {
 public:
  virtual ~Source() = default;

  virtual Summary summary() const = 0;
  virtual Offer offer(const SampleRequest& request, const Model* model) const = 0;
  virtual void statistics(const Model& model, const PassOptions& options, Statistics& out) const = 0;
  // Multiplies every weight from now on.
  virtual void scale_weights(double factor) = 0;
};

class MemorySource final : public Source {
 public:
  explicit MemorySource(const Rows& rows) : rows_(rows) {
    if (rows.weights && (rows.weights->rows() != rows.values.rows() || rows.weights->columns() != 1)) {
      fail("sample_weight must have one entry for each of the ", rows.values.rows(), " rows of X, but has ",
           rows.weights->rows() * rows.weights->columns());
    }
  }

  Summary summary() const override { return summarise(rows_); }
  Offer offer(const SampleRequest& request, const Model* model) const override {
    return offer_rows(rows_, 0, request, model);
  }
  void statistics(const Model& model, const PassOptions& options, Statistics& out) const override {
    gather_statistics(model, rows_, options, out);
  }
  void scale_weights(double factor) override { rows_.weight_scale = factor; }

 private:
  Rows rows_;
};

}  // namespace bellmix
