#include "files/image/xml.hpp"

#include "support/refuse.hpp"
#include "support/text.hpp"

#include <expat.h>

#include <memory>

namespace gpuconv::cli {
namespace {

/// Elements are copied, written and destroyed by recursion, so their depth has a limit.
constexpr std::size_t deepestXml = 200;

/// Takes Expat's events. `open` runs from a holder of the root down to the element that is being read.
struct XmlBuilder {
    static void start(void* self, const char* name, const char** attributes) {
        auto& builder = *static_cast<XmlBuilder*>(self);
        XmlElement& element = builder.open.emplace_back(XmlElement{name});
        for (; *attributes != nullptr; attributes += 2) {
            element.attributes[attributes[0]] = attributes[1];
        }
        if (builder.open.size() > deepestXml) {
            XML_StopParser(builder.parser, XML_FALSE);
        }
    }

    static void end(void* self, const char* /*name*/) {
        std::vector<XmlElement>& open = static_cast<XmlBuilder*>(self)->open;
        open[open.size() - 2].children.push_back(std::move(open.back()));
        open.pop_back();
    }

    static void addText(void* self, const char* text, int length) {
        static_cast<XmlBuilder*>(self)->open.back().text.append(text, length);
    }

    XML_Parser parser;
    std::vector<XmlElement> open{XmlElement{}};
};

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text) {
        if (hasAnyOf("&<>\"\t\r\n", std::string_view(&c, 1))) {
            result += fmt::format("&#{};", static_cast<int>(c));
        } else {
            result += c;
        }
    }
    return result;
}

void appendElement(const XmlElement& element, std::string& document) {
    document += '<' + element.name;
    for (const auto& [key, value] : element.attributes) {
        document += fmt::format(R"( {}="{}")", key, escaped(value));
    }
    document += '>' + escaped(element.children.empty() ? element.text : trimmed(element.text));
    for (const XmlElement& child : element.children) {
        appendElement(child, document);
    }
    document += "</" + element.name + '>';
}

} // namespace

bool XmlElement::is(std::string_view localName) const {
    return std::string_view(name).substr(name.find(':') + 1) == localName;
}

const XmlElement* XmlElement::child(std::string_view localName) const {
    const auto found =
        std::ranges::find_if(children, [&](const XmlElement& each) { return each.is(localName); });
    return found == children.end() ? nullptr : &*found;
}

std::string XmlElement::attribute(const std::string& key) const {
    const auto found = attributes.find(key);
    return found == attributes.end() ? "" : found->second;
}

XmlElement parseXml(std::string_view document, std::string_view what) {
    const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser(XML_ParserCreate(nullptr),
                                                                              XML_ParserFree);
    XmlBuilder builder{parser.get()};
    XML_SetUserData(parser.get(), &builder);
    XML_SetElementHandler(parser.get(), XmlBuilder::start, XmlBuilder::end);
    XML_SetCharacterDataHandler(parser.get(), XmlBuilder::addText);
    if (XML_Parse(parser.get(), document.data(), static_cast<int>(document.size()), XML_TRUE) !=
        XML_STATUS_OK) {
        refuse("{} is damaged: {}", what, XML_ErrorString(XML_GetErrorCode(parser.get())));
    }
    return std::move(builder.open.front().children.front());
}

std::string formatXml(const XmlElement& root) {
    std::string document = R"(<?xml version="1.0" encoding="UTF-8"?>)";
    appendElement(root, document);
    return document;
}

} // namespace gpuconv::cli
