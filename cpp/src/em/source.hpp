#pragma once

#include "data/sample.hpp"
#include "data/summary.hpp"
#include "em/pass.hpp"

namespace bellmix {

// The three things that the driver asks of data, wherever they are.
class Source {
 public:
  virtual ~Source() = default;

  virtual size_t columns() const = 0;
  virtual bool is_table() const = 0;
  // The rows, if they are in memory. Only then may several threads ask at once.
  virtual const Observations* rows() const = 0;

  virtual Summary summary() const = 0;
  // `model`, unless it is null, is the one by which the request favours rows.
  virtual Offer offer(const SampleRequest& request, const Model* model) const = 0;
  virtual void statistics(const Model& model, const PassOptions& options, Statistics& out) const = 0;
  // Multiplies every weight from now on.
  virtual void scale_weights(double factor) = 0;
};

class MemorySource final : public Source {
 public:
  // `first_row` is the global index of the first of these rows.
  explicit MemorySource(const Observations& rows, size_t first_row = 0) : rows_(rows), first_row_(first_row) {}

  size_t columns() const override { return rows_.values().columns(); }
  bool is_table() const override { return rows_.values().is_table(); }
  const Observations* rows() const override { return &rows_; }
  Summary summary() const override { return summarise(rows_); }
  Offer offer(const SampleRequest& request, const Model* model) const override;
  void statistics(const Model& model, const PassOptions& options, Statistics& out) const override {
    gather_statistics(model, rows_, options, out);
  }
  void scale_weights(double factor) override { rows_.scale_weights(factor); }

 private:
  Observations rows_;
  size_t first_row_;
};

}  // namespace bellmix
