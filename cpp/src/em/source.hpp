#pragma once

#include "em/sample.hpp"
#include "em/summary.hpp"
#include "support/errors.hpp"

namespace bellmix {

// The three things that the driver asks of data, wherever they are.
class Source {
 public:
  virtual ~Source() = default;

  virtual size_t columns() const = 0;
  virtual bool is_table() const = 0;
  // Whether several threads may ask at once.
  bool is_local() const { return rows() != nullptr; }
  // The rows, if they are in memory.
  virtual const Rows* rows() const = 0;

  virtual Summary summary() const = 0;
  virtual Offer offer(const SampleRequest& request, const Model* model) const = 0;
  virtual void statistics(const Model& model, const PassOptions& options, Statistics& out) const = 0;
  // Multiplies every weight from now on.
  virtual void scale_weights(double factor) = 0;
};

class MemorySource final : public Source {
 public:
  // `first_row` is the global index of the first of these rows.
  explicit MemorySource(const Rows& rows, size_t first_row = 0) : rows_(rows), first_row_(first_row) {
    if (rows.weights && (rows.weights->rows() != rows.values.rows() || rows.weights->columns() != 1)) {
      fail("sample_weight must have one entry for each of the ", rows.values.rows(), " rows of X, but has ",
           rows.weights->rows() * rows.weights->columns());
    }
  }

  size_t columns() const override { return rows_.values.columns(); }
  bool is_table() const override { return rows_.values.is_table(); }
  const Rows* rows() const override { return &rows_; }
  Summary summary() const override { return summarise(rows_); }
  Offer offer(const SampleRequest& request, const Model* model) const override {
    return offer_rows(rows_, first_row_, request, model);
  }
  void statistics(const Model& model, const PassOptions& options, Statistics& out) const override {
    gather_statistics(model, rows_, options, out);
  }
  void scale_weights(double factor) override { rows_.weight_scale = factor; }

 private:
  Rows rows_;
  size_t first_row_;
};

}  // namespace bellmix
