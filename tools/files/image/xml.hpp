#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace gpuconv::cli {

/// An element of an XML document, which Expat parses. Its text is held apart from its children.
struct XmlElement {
    std::string name; ///< With its prefix, as in "ome:Pixels".
    std::map<std::string, std::string> attributes = {};
    std::string text = {};
    std::vector<XmlElement> children = {};

    /// `localName` has no prefix.
    bool is(std::string_view localName) const;

    /// The first child of that name, or null.
    const XmlElement* child(std::string_view localName) const;

    /// Empty if there is none.
    std::string attribute(const std::string& key) const;
};

/// `what` names the document in a refusal.
XmlElement parseXml(std::string_view document, std::string_view what);

std::string formatXml(const XmlElement& root);

} // namespace gpuconv::cli
