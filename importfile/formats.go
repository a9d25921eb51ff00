package importfile

import (
	"archive/zip"
	"regexp"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
)

// A file's name says little: "codes.xls" is often a web page. These name what it is, when that cannot be read.

func otherFormat(name string) error {
	return fault.Field("file", "is %s; save it as xlsx, CSV or plain text", name)
}

var binaryFormats = map[string]string{
	"\xd0\xcf\x11\xe0": "an old .xls workbook or .doc document, or has a password",
	"%PDF-":            "a PDF document",
	"\x1f\x8b":         "compressed with gzip",
	"7z\xbc\xaf":       "a 7z archive",
	"Rar!\x1a":         "a RAR archive",
	"\x89PNG":          "a PNG picture",
	"\xff\xd8\xff":     "a JPEG picture",
	"bplist00":         "an Apple property list or web archive",
}

func refuseBinary(head string) error {
	for signature, name := range binaryFormats {
		if strings.HasPrefix(head, signature) {
			return otherFormat(name)
		}
	}
	return nil
}

var textFormats = []struct {
	start *regexp.Regexp
	name  string
}{
	{regexp.MustCompile(`^\{\\rtf`), "rich text (RTF)"},
	{regexp.MustCompile(`(?i)^<(!doctype|!--|(html|head|body|meta|style|link|table|tr|div|span|p|ul|ol|h\d)[\s>])`),
		"HTML"},
	{regexp.MustCompile(`^<(\?xml|[\w:]+\s+xmlns)`), "XML"},
	{regexp.MustCompile(`(?i)^MIME-Version:`), "an email or a saved web page (MHTML)"},
	{regexp.MustCompile(`^ID;P(WXL|CALCOOO)`), "a SYLK spreadsheet"},
	{regexp.MustCompile(`^(\[\s*($|["{\[]|\d+\s*,)|\{$)`),
		"one JSON value, where only JSON Lines can be read"},
}

func refuseText(firstLine string) error {
	for _, format := range textFormats {
		if format.start.MatchString(firstLine) {
			return otherFormat(format.name)
		}
	}
	return nil
}

var zippedFormats = map[string]string{
	"word/document.xml":  "a Word document",
	"mimetype":           "an OpenDocument file, such as .ods",
	"xl/workbook.bin":    "a binary workbook (.xlsb)",
	"Index/Document.iwa": "a Numbers or Pages document",
}

func refuseZipped(archive *zip.Reader) error {
	for _, entry := range archive.File {
		if name, known := zippedFormats[entry.Name]; known {
			return otherFormat(name)
		}
	}
	return errWorkbook
}
