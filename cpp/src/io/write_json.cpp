#include <array>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <charconv>
#include <cmath>

#include "bellmix/io.hpp"
#include "bellmix/limits.hpp"
#include "bellmix/mixture.hpp"
#include "bellmix/product.hpp"
#include "contracts/law.hpp"
#include "io/format.hpp"
#include "support/checkpoint.hpp"
#include "support/errors.hpp"

namespace bellmix {
namespace {

bool has_loadings(const Distribution& distribution) {
  if (distribution.kind() == "Mixture") return std::ranges::any_of(Mixture(distribution).components(), has_loadings);
  if (distribution.kind() == "Product")
    return std::ranges::any_of(Product(distribution).parts(), has_loadings, &Product::Part::distribution);
  return distribution.law().rank() > 0;
}

// Boost's serialiser writes one line, and 0.5 as 5E-1. People read these files, so they are laid out here.
class Writer {
 public:
  std::string document(const Distribution& distribution) && {
    object([&] {
      key("format").string(kFormatName);
      key("version").text_ += std::to_string(has_loadings(distribution) ? kFormatVersion : kVersionWithoutLoadings);
      if (!distribution.columns().empty())
        key("columns").row(distribution.columns(), [&](const auto& name) { string(name); });
      key("distribution").law(distribution);
    });
    return std::move(text_) + "\n";
  }

 private:
  void law(const Distribution& distribution) {
    object([&] {
      key("kind").string(distribution.kind());
      for (const Parameter& parameter : distribution.parameters()) key(parameter.name).values(parameter);
      if (distribution.kind() == "Mixture") {
        key("components").lines(Mixture(distribution).components(), [&](const Distribution& component) {
          law(component);
        });
      }
      if (distribution.kind() == "Product") {
        key("parts").lines(Product(distribution).parts(), [&](const Product::Part& part) {
          object([&] {
            key("columns").row(part.columns, [&](size_t column) { text_ += std::to_string(column); });
            key("distribution").law(part.distribution);
          });
        });
      }
    });
  }

  void values(const Parameter& parameter) {
    const auto numbers = [&](std::span<const double> cells) { row(cells, [&](double value) { number(value); }); };
    if (parameter.shape.empty()) return number(parameter.values[0]);
    if (parameter.shape.size() == 1) return numbers(parameter.values);
    std::vector<std::span<const double>> rows;
    rows.reserve(parameter.shape[0]);
    for (size_t i = 0; i < parameter.shape[0]; ++i)
      rows.push_back(std::span(parameter.values).subspan(i * parameter.shape[1], parameter.shape[1]));
    lines(rows, numbers);
  }

  // The shortest text that reads back to the same bits. A point keeps the sign of zero.
  void number(double value) {
    if (std::isinf(value)) return string("inf");
    std::array<char, 32> digits{};
    const std::string_view written(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
    text_.append(written).append(written.find_first_of(".e") == std::string_view::npos ? ".0" : "");
  }

  void string(std::string_view value) {
    const std::string quoted = boost::json::serialize(boost::json::string_view(value));
    boost::system::error_code error;
    boost::json::parse(quoted, error);
    if (error) fail("a column name is not valid UTF-8, so the model could not be read back");
    text_ += quoted;
  }

  template <class Body>
  void nest(char open, char close, const Body& body) {
    text_ += open;
    ++depth_;
    body();
    --depth_;
    text_.append("\n").append(2 * depth_, ' ') += close;
  }

  template <class Body>
  void object(const Body& body) {
    nest('{', '}', body);
  }

  void next_line() {
    checkpoint();
    if (text_.size() > kMaxFileBytes - (size_t{1} << 22))
      fail("the model needs over ", kMaxFileBytes, " bytes, which is the limit of the format");
    text_.append(text_.back() == '{' || text_.back() == '[' ? "\n" : ",\n").append(2 * depth_, ' ');
  }

  Writer& key(std::string_view name) {
    next_line();
    text_.append("\"").append(name).append("\": ");
    return *this;
  }

  template <class Items, class Write>
  void lines(const Items& items, const Write& write) {
    nest('[', ']', [&] {
      for (const auto& item : items) {
        next_line();
        write(item);
      }
    });
  }

  template <class Items, class Write>
  void row(const Items& items, const Write& write) {
    text_ += '[';
    for (const auto& item : items) {
      if (text_.back() != '[') text_ += ", ";
      write(item);
    }
    text_ += ']';
  }

  std::string text_;
  size_t depth_ = 0;
};

}  // namespace

std::string to_json(const Distribution& distribution) { return Writer().document(distribution); }

}  // namespace bellmix
