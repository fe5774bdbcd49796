#pragma once

// Every class of distribution and every family, by name.

#include <cstdint>
#include <memory>
#include <string_view>

#include "families/law.hpp"

namespace bellmix {

// What a family's columns hold.
enum class Support : std::uint8_t { line, circle, sphere, box, binary };
// Of the data that a class is fitted to.
enum class Shape : std::uint8_t { sequence, table, either };

struct FamilyEntry {
  std::string_view name;
  Support support;
  std::unique_ptr<Family> (*make)(const Group& group, size_t components);
};

struct KindEntry {
  std::string_view name;
  std::string_view family;  // that fits it
  Shape shape;
  LawPointer (*make)(const Parameters& parameters);
};

template <class Concrete>
std::unique_ptr<Family> make_family(const Group& group, size_t components) {
  return std::make_unique<Concrete>(group, components);
}

const FamilyEntry& family_named(std::string_view name);
const KindEntry& kind_named(std::string_view name);

}  // namespace bellmix
