#pragma once

#include "files/image/stack.hpp"

/// The XML description of an OME-TIFF file.
namespace gpuconv::cli {

bool isOme(std::string_view description);

/// Of a set of several files, it gives the part that this file holds. Several images in one file are refused.
StackLayout readOme(const std::string& description, const ImageSize& size, const PageSource& source);

/// The input's description, with the sizes and the type of this array.
std::string describeOme(const ArrayInfo& info);

} // namespace gpuconv::cli
