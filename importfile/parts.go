package importfile

import (
	"archive/zip"
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/firstcome-go/firstcome/internal/fault"
	"github.com/firstcome-go/firstcome/internal/table"
)

const (
	// maxUnpackedBytes bounds an xlsx file once unzipped: twice what a million codes take.
	maxUnpackedBytes = 256 << 20
	// maxDirectoryBytes bounds the zip file's list of entries, which is held in memory. It has room for 40,000.
	maxDirectoryBytes = 4 << 20
	// maxTokenBytes bounds one tag or text, which the XML decoder holds whole.
	maxTokenBytes = 2 * table.MaxRowBytes
)

var errWorkbook = fault.Field("file", "is a zip file but not a readable xlsx workbook; save it as xlsx or CSV")

// parts is the zip file of a workbook. Its XML is streamed here, as excelize holds
// most of a workbook in memory, and all of a sheet to tell a cell's type.
type parts struct {
	archive *zip.Reader
	byName  map[string]*zip.File // in lower case
}

// meteredFile fails once so many bytes have been read, unless that is negative.
type meteredFile struct {
	file io.ReaderAt
	left int
}

func (m *meteredFile) ReadAt(p []byte, offset int64) (int, error) {
	if m.left >= 0 && len(p) > m.left {
		return 0, errWorkbook
	}
	m.left -= len(p)
	return m.file.ReadAt(p, offset)
}

func openParts(content *io.SectionReader) (*parts, error) {
	metered := &meteredFile{file: content, left: maxDirectoryBytes}
	archive, err := zip.NewReader(metered, content.Size())
	if err != nil {
		return nil, errWorkbook
	}
	metered.left = -1
	p := &parts{archive: archive, byName: map[string]*zip.File{}}
	// The sizes can be trusted: archive/zip fails an entry that runs past its own.
	var unpacked uint64
	for _, entry := range archive.File {
		p.byName[strings.ToLower(strings.ReplaceAll(entry.Name, `\`, "/"))] = entry
		unpacked += min(entry.UncompressedSize64, maxUnpackedBytes+1)
		if unpacked > maxUnpackedBytes {
			tooLarge := fault.Oversize("file", maxUnpackedBytes)
			tooLarge.Message += " once unpacked"
			return nil, tooLarge
		}
	}
	return p, nil
}

// xmlPart reads a part's tokens. After an error, or at the end, next returns nil.
type xmlPart struct {
	decoder *xml.Decoder
	source  *io.LimitedReader
	depth   int
	err     error
}

func (p *parts) open(name string) *xmlPart {
	entry := p.byName[strings.ToLower(name)]
	if entry == nil {
		return &xmlPart{err: errWorkbook}
	}
	content, err := entry.Open() // needs no closing, as it holds only memory
	if err != nil {
		return &xmlPart{err: errWorkbook}
	}
	source := &io.LimitedReader{R: content}
	return &xmlPart{decoder: xml.NewDecoder(bufio.NewReaderSize(source, 32<<10)), source: source}
}

func (x *xmlPart) next() xml.Token {
	if x.err != nil {
		return nil
	}
	x.source.N = maxTokenBytes
	token, err := x.decoder.RawToken()
	switch token.(type) {
	case xml.StartElement:
		x.depth++
	case xml.EndElement:
		x.depth--
	}
	endsProperly := errors.Is(err, io.EOF) && x.depth == 0
	if err != nil && !endsProperly || x.source.N == 0 || x.depth < 0 {
		x.err = errWorkbook
		return nil
	}
	return token
}

// within returns the next element inside the one that is open at a depth, or false once that has ended.
func (x *xmlPart) within(depth int) (xml.StartElement, bool) {
	for x.depth >= depth {
		switch token := x.next().(type) {
		case nil:
			return xml.StartElement{}, false
		case xml.StartElement:
			return token, true
		}
	}
	return xml.StartElement{}, false
}

// each visits every element inside the one that has just started, or in the whole part, until visit sets err.
func (x *xmlPart) each(visit func(xml.StartElement)) {
	depth := x.depth
	for element, more := x.within(depth); more; element, more = x.within(depth) {
		visit(element)
	}
}

// appendText adds the text of the element that has just started.
func (x *xmlPart) appendText(text []byte) []byte {
	for depth := x.depth; x.depth >= depth && x.err == nil; {
		if characters, isText := x.next().(xml.CharData); isText {
			text = append(text, characters...)
		}
		if len(text) > table.MaxRowBytes {
			x.err = fault.Field("file", "has a cell of more than %d bytes", table.MaxRowBytes)
		}
	}
	return text
}

func (x *xmlPart) skip() { x.each(func(xml.StartElement) {}) }

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

func isTrue(value string) bool { return value == "1" || value == "true" }

// relation points from one part to another.
type relation struct{ id, kind, target string }

// relations returns those of a part, or of the whole package for "".
func (p *parts) relations(name string) ([]relation, error) {
	folder, base := path.Split(name)
	listing := folder + "_rels/" + base + ".rels"
	if entry := p.byName[strings.ToLower(listing)]; entry != nil && entry.UncompressedSize64 > maxDirectoryBytes {
		return nil, errWorkbook
	}
	var found []relation
	x := p.open(listing)
	x.each(func(element xml.StartElement) {
		target := attribute(element, "Target")
		if target == "" {
			return
		}
		if !path.IsAbs(target) {
			target = path.Join("/", folder, target)
		}
		found = append(found, relation{attribute(element, "Id"), path.Base(attribute(element, "Type")), target[1:]})
	})
	return found, x.err
}

func targetOf(relations []relation, kind string) string {
	for _, r := range relations {
		if r.kind == kind {
			return r.target
		}
	}
	return ""
}
