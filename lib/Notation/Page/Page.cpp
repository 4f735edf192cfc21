//===- Page.cpp - A self-contained web page -------------------------------===//

#include "Notation/Page/Page.h"

#include "Layout/Json.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace mlir::swz {

static constexpr StringLiteral kPageStyle =
#include "page.css.inc"
    ;
static constexpr StringLiteral kBanksScript =
#include "banks.js.inc"
    ;

std::string makePage(StringRef title, const BankModel &model, json::Object data,
                     StringRef script) {
  data["title"] = toUtf8(title);
  data["model"] = json::Object{{"banks", model.banks},
                               {"groupLanes", model.groupLanes},
                               {"pairsLoads", model.pairsLoads}};
  std::string page;
  raw_string_ostream os(page);
  os << "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n"
        "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
        "<meta http-equiv='Content-Security-Policy' content=\"default-src "
        "'none'; style-src 'unsafe-inline'; script-src "
        "'unsafe-inline'\">\n<title>";
  printHTMLEscaped(toUtf8(title), os);
  // Only a '<' can end a script or start a comment in it. JSON has one only in
  // a string, where it can be escaped.
  std::string text = formatv("{0}", json::Value(std::move(data)));
  os << "</title>\n<style>\n"
     << kPageStyle
     << "</style>\n<body>\n<noscript>This page needs JavaScript.</noscript>\n"
     << "<script type='application/json' id='data'>"
     << join(split(text, '<'), "\\u003c") << "</script>\n<script>\n"
     << kBanksScript << script << "</script>\n";
  return page;
}

} // namespace mlir::swz
